"""A `curl` command as a request. It is only read, never run."""

import re
import shlex
from collections.abc import Iterator

from .bodies import Content, content_of
from .request import ORIGIN, Request

_WORD = re.compile(
    r"""(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\{\{[^{}]*\}\}|<\w[\w -]*>|\\.|[^\s'"`|;<>\\，。；])++""",
    re.S,
)
_BETWEEN = re.compile(r"(?:[ \t]|[\\^]\n)*")
_URL = re.compile(rf"(?:{ORIGIN})(?:[/?].*)?|/.*", re.I | re.S)
_DATA = (
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-ascii",
    "--data-urlencode",
    "--json",
)
_FIELDS = ("-F", "--form", "--form-string")
_SHORT_WITH_A_VALUE = "AbcCdDeEFHKmoPQrtTuUwxXyYz"
_LONG_WITH_A_VALUE = {
    *_DATA,
    *_FIELDS,
    *("--request", "--header", "--url", "--url-query", "--user", "--output", "--upload-file"),
    *("--cookie", "--cookie-jar", "--user-agent", "--referer", "--write-out", "--dump-header"),
    *("--proxy", "--noproxy", "--resolve", "--connect-to", "--cacert", "--cert", "--key"),
    *("--max-time", "--connect-timeout", "--retry", "--oauth2-bearer", "--config", "--range"),
}
_LONG_FLAGS = {
    *("--silent", "--show-error", "--insecure", "--location", "--include", "--verbose", "--fail"),
    *("--compressed", "--get", "--head", "--globoff", "--fail-with-body", "--http1.1", "--http2"),
}


def read_curl(text: str, start: int) -> tuple[Request, int] | None:
    """The command whose `curl` ends at `start`, and where it ends. None if it has no URL."""
    options: list[tuple[str, str]] = []
    url, end, words = "", start, _words(text, start)
    for word, after in words:
        if word == "->" or word == "-":
            break
        if word.startswith("-"):
            name, value = _option(word, options)
            if value is None:
                value, after = next(words, ("", after))
            options.append((name, value))
            url = value if name == "--url" else url
        elif not url and _URL.fullmatch(word):
            url = word if text[after - 1] in "'\"" else word.rstrip(".,)")
        elif url:
            break
        end = after
    return (_request("curl" + text[start:end], url, options), end) if url else None


def _words(text: str, at: int) -> Iterator[tuple[str, int]]:
    while (gap := _BETWEEN.match(text, at)) and (word := _WORD.match(text, gap.end())):
        at = word.end()
        yield " ".join(shlex.split(word[0])), at


def _option(word: str, options: list[tuple[str, str]]) -> tuple[str, str | None]:
    """Its name and value; None for a value that is the next word. Leading flags join `options`."""
    if word.startswith("--"):
        return word, None if word in _LONG_WITH_A_VALUE else ""
    for at, letter in enumerate(word[1:], 2):
        if letter in _SHORT_WITH_A_VALUE:
            return f"-{letter}", word[at:] or None
        options.append((f"-{letter}", ""))
    return "", ""


def _request(text: str, url: str, options: list[tuple[str, str]]) -> Request:
    def values(*names: str) -> list[str]:
        return [value for name, value in options if name in names]

    data, fields, query = values(*_DATA), values(*_FIELDS), values("--url-query")
    if values("-G", "--get"):
        data, query = [], [*data, *query]
    if query:
        url += ("&" if "?" in url else "?") + "&".join(query)
    body, method = None, "HEAD" if values("-I", "--head") else "GET"
    if values("-T", "--upload-file"):
        body, method = Content("unread"), "PUT"
    elif fields:
        body, method = Content("form", [each.partition("=")[::2] for each in fields]), "POST"
    elif data:
        body, method = content_of("&".join(data)), "POST"
    headers = (each.partition(":") for each in values("-H", "--header"))
    known = _LONG_WITH_A_VALUE | _LONG_FLAGS
    unread = [name for name, _ in options if name.startswith("--") and name not in known]
    return Request(
        text=re.sub(r"\s*[\\^]\n\s*", " ", text),
        method=[method, *values("-X", "--request")][-1].upper(),
        url=url,
        body=body,
        headers=tuple((name.strip().lower(), value.strip()) for name, _, value in headers),
        rest=" ".join([*unread, *values("-K", "--config")]),
    )
