"""One request of a browser, and the ways to answer it."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from circle_hub_contracts import Code, HubError, Language, Text

from ..access import Caller
from ..admin import Session
from ..hub import Hub
from ..reports import rendered
from ..wording import MESSAGES
from .browser_wording import for_browser

_TEMPLATES = Path(__file__).with_name("templates")
_STATUS: dict[str, int] = {
    Code.UNAUTHORIZED: 401,
    Code.NOT_PERMITTED: 403,
    Code.PACK_NOT_ASSIGNED: 403,
    Code.SOURCE_UNAVAILABLE: 404,
    Code.LIMIT_EXCEEDED: 413,
    Code.INTERNAL_ERROR: 500,
    Code.PACK_FAILED: 502,
    Code.STORAGE_FAILED: 503,
}


@dataclass(slots=True)
class Visit:
    hub: Hub
    request: Request
    language: Language
    form: FormData
    session: Session | None = None

    @property
    def caller(self) -> Caller:
        assert self.session is not None
        return Caller(self.session.user, self.language)

    def part(self, name: str) -> str:
        return str(self.request.path_params[name])

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def number(self, name: str, default: int, least: int = 0) -> int:
        text = self.asked(name)
        is_number = text.removeprefix("-").isdecimal() and len(text) < 9
        return max(int(text), least) if is_number else default

    def sent(self, name: str) -> str:
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def files(self, name: str) -> list[tuple[str, bytes]]:
        chosen = (each for each in self.form.getlist(name) if isinstance(each, UploadFile))
        return [(each.filename, each.file.read()) for each in chosen if each.filename]

    def say(self, key: str, /, **values: object) -> str:
        return MESSAGES.say(self.language, key, **values)

    def worded(self, said: Text | str) -> str:
        """Reword a text for a browser, replacing any advice to run a shell command."""
        return for_browser(said, self.language)

    def varied(self, **changes: object) -> str:
        """This page's query, with some values changed."""
        query = {**self.request.query_params, "done": None, "notice": None, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value is not None})

    def page(self, template: str, error: HubError | None = None, /, **values: object) -> Response:
        done = f"ui_done_{self.asked('done')}"
        html = rendered(
            _TEMPLATES / f"{template}.html",
            self.language,
            visit=self,
            problems=error.problems if error else (),
            notice=MESSAGES.text(done) if done in MESSAGES.entries and not error else None,
            **values,
        )
        return HTMLResponse(html, _STATUS.get(error.code, 400) if error else 200)


def go_to(path: str, **query: object) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)
