"""What a collector on loopback gets, read with OpenTelemetry's own protocol buffers."""

import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hub_reviews import drafted, plain_map
from hub_serving import Served
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACE, PARENT, PRIVATE = "4b" * 16, "0f" * 8, "Zanzibar"


@pytest.fixture
def collector():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies[self.path].append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    bodies = defaultdict(list)
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()


def attributes(point):
    return {each.key: each.value.string_value for each in point.attributes}


def test_spans_join_the_callers_trace_and_hold_no_text(collector, tmp_path, member_of):
    url, bodies = collector
    (files := tmp_path / "files").mkdir()
    (files / f"{PRIVATE}.md").write_text(f"# {PRIVATE}")
    with Served(tmp_path / "data", otlp_url=url) as hub:
        hub.resource_admin.add_resource(hub.operator, "shelf", "folder", {"path": str(files)})
        member = member_of(hub)
        agent = member.agent(PRIVATE, PRIVATE, traceparent=f"00-{TRACE}-{PARENT}-01")
        content = plain_map().replace("option", PRIVATE)
        sources = [{"ref": f"shelf:{PRIVATE}.md", "group": "manual"}]
        run = drafted(agent, content, name=f"{PRIVATE}.km", sources=sources)["run"]
        assert agent.call("get_nodes", ref=agent.upload(f"{PRIVATE}.xmind", PRIVATE))["errors"]
        assert member.agent().call(PRIVATE)["errors"]
    sent = b"".join(body for each in bodies.values() for body in each)
    assert PRIVATE.encode() not in sent and member.token.encode() not in sent

    spans = [
        span
        for body in bodies["/v1/traces"]
        for each in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in each.scope_spans
        for span in scope.spans
    ]
    named = {span.name: span for span in spans}
    start, unknown = named["tool start_run"], named["tool unknown"]
    assert (start.trace_id.hex(), start.parent_span_id.hex()) == (TRACE, PARENT)
    assert (attributes(start)["circle_hub.run"], start.status.code) == (run, 0)
    within = {span.name.split()[0] for span in spans if span.parent_span_id == start.span_id}
    assert within == {"pack", "resource"}
    assert (attributes(unknown)["error.type"], unknown.status.code) == ("INVALID_ARGUMENT", 2)
    assert unknown.trace_id.hex() == hub.log()[-1]["trace_id"] != TRACE

    (measured,) = ExportMetricsServiceRequest.FromString(bodies["/v1/metrics"][-1]).resource_metrics
    counts = {
        metric.name: sum(point.count for point in metric.histogram.data_points)
        for scope in measured.scope_metrics
        for metric in scope.metrics
    }
    assert counts["circle_hub.tool.duration"] == len(hub.log())
    assert counts["circle_hub.resource.duration"] == 1 < counts["circle_hub.pack.duration"]
