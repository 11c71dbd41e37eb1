"""Spans and metrics, through the OpenTelemetry API. They hold names and codes, never a text.

Nothing is recorded unless an admin has set `CIRCLE_HUB_OTLP_URL`, or a provider of their own.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

from opentelemetry import metrics, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from circle_hub_contracts import HubError

_NAME = "circle-hub"
_EXPORT_SECONDS = 3
_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_TRACER = trace.get_tracer(_NAME)


@dataclass(slots=True)
class Observed:
    span: trace.Span
    error: str | None = None
    """The error's code."""

    @property
    def trace_id(self) -> str | None:
        context = self.span.get_span_context()
        return trace.format_trace_id(context.trace_id) if context.is_valid else None


class Work:
    """A kind of work: a span for each piece of it, and one histogram of their durations."""

    def __init__(self, name: str, kind: trace.SpanKind = trace.SpanKind.INTERNAL) -> None:
        self._name, self._kind = name, kind
        self._durations = metrics.get_meter(_NAME).create_histogram(
            f"circle_hub.{name}.duration", "s", explicit_bucket_boundaries_advisory=_BOUNDS
        )

    @contextmanager
    def observed(self, subject: str, traceparent: str | None = None) -> Iterator[Observed]:
        """Trace a piece of work. `subject` must be a fixed name, never a caller's text."""
        carrier = {"traceparent": traceparent or ""}
        attributes, started = {f"circle_hub.{self._name}": subject}, time.perf_counter()
        with _TRACER.start_as_current_span(
            f"{self._name} {subject}",
            TraceContextTextMapPropagator().extract(carrier) if traceparent else None,
            self._kind,
            attributes,
            # An exception's message may quote a document.
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            observed = Observed(span)
            try:
                yield observed
            except Exception as error:
                observed.error = error.code if isinstance(error, HubError) else type(error).__name__
                raise
            finally:
                if observed.error:
                    attributes["error.type"] = str(observed.error)
                    span.set_attributes(attributes)
                    span.set_status(trace.StatusCode.ERROR)
                self._durations.record(time.perf_counter() - started, attributes)


TOOL_CALL = Work("tool", trace.SpanKind.SERVER)
PACK_CALL = Work("pack")
RESOURCE_READ = Work("resource", trace.SpanKind.CLIENT)


@cache
def export_to(url: str) -> None:
    """By OTLP over HTTP, in the background. What is left is sent as the process ends."""
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    base = url.rstrip("/").removesuffix("/v1/traces").removesuffix("/v1/metrics")
    resource = Resource.create({"service.name": _NAME, "service.version": version(_NAME)})
    spans = OTLPSpanExporter(endpoint=f"{base}/v1/traces", timeout=_EXPORT_SECONDS)
    tracers = TracerProvider(resource=resource)
    tracers.add_span_processor(BatchSpanProcessor(spans))
    trace.set_tracer_provider(tracers)
    measures = OTLPMetricExporter(endpoint=f"{base}/v1/metrics", timeout=_EXPORT_SECONDS)
    metrics.set_meter_provider(MeterProvider([PeriodicExportingMetricReader(measures)], resource))
