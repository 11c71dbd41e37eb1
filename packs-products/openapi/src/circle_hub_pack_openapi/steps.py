"""The requests in a case's step, each with the status that the step expects."""

from collections.abc import Iterator
from dataclasses import replace

from circle_hub_contracts import FoundCommand, StepText

from .judging import Judge
from .written import Request, read_requests, statuses_in


def requests_in(judge: Judge, number: int, step: StepText) -> Iterator[FoundCommand]:
    requests = [each for each in read_requests(step.text) if each.is_clear or judge.route_of(each)]
    expected = statuses_in(step.expected) if requests else []
    if len(requests) == 1 and step.data.lstrip().startswith(("{", "[")):
        requests = [_with_data(judge, requests[0], step.data)]
    for at, request in enumerate(requests):
        # Assign the expected statuses to the requests only if there is one for each.
        statuses = request.statuses or (expected[at] if len(expected) == len(requests) else ())
        said = statuses or [status for each in expected for status in each]
        refusals = [status[0] in "45" for status in said]
        # Steps often describe a body or the parameters in words, or leave them to another column.
        absent = judge.absent(request)
        is_partial = "body" in absent or (absent and (request.rest or not request.query))
        line = request.text + (" ..." if is_partial else "")
        yield FoundCommand(
            step=number,
            line=f"{line} -> {' or '.join(statuses)}" if statuses else line,
            expects_refusal=True if any(refusals) else False if statuses else None,
        )


def _with_data(judge: Judge, request: Request, data: str) -> Request:
    route = judge.route_of(request)
    if request.body or request.text.startswith("curl") or not (route and route.operation.body):
        return request
    whole = next(read_requests(f"{request.text} {data}"))
    return replace(request, text=whole.text, body=whole.body)
