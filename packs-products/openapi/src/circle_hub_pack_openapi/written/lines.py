"""Finding requests in a text: `POST /pets {"name": "Rex"} -> 201`, in prose too, or as `curl`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..api import METHODS
from .bodies import content_of, end_of_json
from .curl import read_curl
from .request import ORIGIN, Request

_CJK = "\u3400-\u9fff"
_URL_PIECE = (
    rf"<[^<>\n]{{1,40}}>|\{{\{{[^{{}}\n]*\}}\}}|\{{[\w .-]+\}}|(?<=[/={_CJK}])[{_CJK}]"
    rf"|(?<==)\{{[^\s`]*\}}|(?<==)\"[^\"\n]*\"|(?!-+>|=>)[^\s`\"<>{{}}→，。；：、（）“”{_CJK}]"
)
_START = re.compile(
    rf"(?<![A-Za-z0-9_/-])(?:(?P<curl>curl(?:\.exe)?)(?=\s)|(?P<method>{'|'.join(METHODS)})"
    r"(?:[ \t`*:：]|requests?\b|call\b|to\b|on\b|at\b"
    r"|请求|方法|方式|调用|访问|接口|到|至){1,9}[\"'“]?"
    rf"(?P<url>(?:(?:{ORIGIN})?/|https?://)(?:{_URL_PIECE})*+))",
    re.IGNORECASE,
)
_OUTCOME = (
    r"-+>|=>|→|\b(?:returns?|expect(?:s|ed|ing)?|should|respon(?:ds?|se)|gives?|verify|status)\b(?!=)"
    r"|返回|预期|期望|响应|应当|应该|状态码"
)
_BODY_WORD = r"\b(?:body|payload|json|data)\b|请求体|报文|消息体"
_NEXT = re.compile(
    rf"(?P<outcome>{_OUTCOME})"
    r"""|(?P<json>\{\s*(?:["'“”‘}…]|\.{3}|[\w$-]+\s*[:：])|\[\s*(?:["'{\[\]\d-]|true|false))"""
    rf"|(?:{_BODY_WORD})[\s:：`]+(?P<form>[\w.%\[\]-]+=[^\s`]*)",
    re.IGNORECASE,
)
_LEADS_TO_A_BODY = re.compile(
    rf"(?:^|{_BODY_WORD}|\bwith\b|\bsending\b)(?:[\s`:：=,，为是]|json|is\b|of\b)*+$", re.IGNORECASE
)
_FILLER = re.compile(
    rf"HTTP/[\d.]+|\b(?:with|and|the|an?|request)\b|{_BODY_WORD}|[`*\"'”:：,，;；。)]|(?<!\.)\.(?!\.)",
    re.IGNORECASE,
)
_CODE = r"[1-5](?:\d\d|xx)(?![\w%]|\.\d)"
_PHRASE = (
    r"ok|created|accepted|no content|bad request|unauthori[sz]ed|forbidden|not found|conflict"
    r"|method not allowed|unprocessable|too many|internal server|found|moved"
)
# A bare number is a status only if it isn't followed by a word that it could be counting.
_STATUS = re.compile(
    rf"(?:(?:\bhttp(?:/[\d.]+)?|\bstatus(?:[ _]?code)?|\bresponse code|状态码|响应码|-+>|=>|→)"
    rf"(?:[\s:：=`为是应]|is\b|of\b|be\b|should\b|equals\b)*+"
    rf"|(?:^\s*(?:\d{{1,2}}[.)、]\s*)?"
    rf"|\b(?:returns?|returned|responds with|response is|expects?|an?|get|with)\s+|返回\s*)`?"
    rf"(?={_CODE}`?[ \t]*(?:$|[,.;:(，。；（/|{{\[-]|或|和|及|并|且|成功|错误"
    rf"|(?:{_PHRASE}|or|and|with|is|error|status|response)\b)))"
    rf"(?P<codes>{_CODE}(?:(?:[ \t]+(?:{_PHRASE}))?\s*(?:or|/|\||或者?)\s*{_CODE})*)",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)


def statuses_in(text: str) -> list[tuple[str, ...]]:
    """Each status that the text expects, with its alternatives. JSON in it is no status."""
    while (start := text.find("{")) >= 0:
        text = f"{text[:start]};{text[end_of_json(text, start) :]}"
    found = (re.findall(r"\d(?:\d\d|XX)", each["codes"].upper()) for each in _STATUS.finditer(text))
    return [*map(tuple, found)]


def read_requests(text: str) -> Iterator[Request]:
    at = 0
    while start := _START.search(text, at):
        request, at = _begun(text, start)
        if request is None:
            continue
        body = None if start["curl"] else _body_span(text, at)
        following = _START.search(text, body[1] if body else at)
        end = following.start() if following else len(text)
        after = text[at:end]
        if body:
            written, after = text[slice(*body)], f"{text[at : body[0]]} {text[body[1] : end]}"
            joint = " " if written[0] in "[{" else " with body "
            written_in_a_line = re.sub(r"\s*\n\s*", " ", written)
            request = replace(
                request, text=request.text + joint + written_in_a_line, body=content_of(written)
            )
        marker = re.search(_OUTCOME, after, re.IGNORECASE)
        rest, outcome = (
            (after[: marker.start()], after[marker.start() :]) if marker else (after, "")
        )
        if re.fullmatch(rf"\s*{_CODE}\s*", rest, re.IGNORECASE):
            rest, outcome = "", rest + outcome
        yield replace(
            request,
            rest=" ".join(
                f"{request.rest} {_FILLER.sub(' ', rest) if body else _bare(rest)}".split()
            ),
            outcome=outcome,
            statuses=next(iter(statuses_in(outcome)), ()),
        )
        at = end


def _bare(rest: str) -> str:
    """Strip the punctuation. A bare "with body" means that the request has a body."""
    return re.sub(r"HTTP/[\d.]+|[`*\"'”,，;；。)]|(?<!\.)\.(?!\.)", " ", rest)


def _begun(text: str, start: re.Match[str]) -> tuple[Request | None, int]:
    if start["curl"]:
        return read_curl(text, start.end()) or (None, start.end())
    url = start["url"]
    if not url.endswith("..."):
        url = url.rstrip(".,;:!'" + ("" if "(" in url else ")") + ("*" if "**" in text else ""))
    method = start["method"].upper()
    is_code = text[: start.start()].endswith("`")
    request = Request(f"{method} {url}", method, url, is_clear=start["method"] == method or is_code)
    return request, start.start("url") + len(url)


def _body_span(text: str, start: int) -> tuple[int, int] | None:
    """JSON after other words, as in "with headers {…}", is not taken for the body."""
    following = _START.search(text, start)
    limit, at = following.start() if following else len(text), start
    while (found := _NEXT.search(text, at)) and found.start() < limit and not found["outcome"]:
        if found["form"]:
            return found.span("form")
        end = end_of_json(text, found.start())
        lead = re.sub(r"HTTP/[\d.]+|\n[\w-]+: .*(?=\n)", "", text[start : found.start()])
        if _LEADS_TO_A_BODY.search(lead[-200:]):
            return found.start(), end
        at = end
    return None
