"""HTML from templates, in which every value is escaped and every label is in one language."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from circle_hub_contracts import Language, Term, Text

from ..wording import MESSAGES

if TYPE_CHECKING:
    from jinja2 import Environment

ASSETS = Path(__file__).with_name("assets")
_TEMPLATES = Path(__file__).with_name("templates")


def rendered(template: Path, language: Language, /, **values: object) -> bytes:
    """Render a template. It may include templates from its own folder and from this package."""
    found = _environment(template.parent, language).get_template(template.name)
    return found.render(values).encode(errors="replace")


@cache
def _environment(folder: Path, language: Language) -> "Environment":
    # Imported here: most commands draw nothing.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markdown_it import MarkdownIt
    from markupsafe import Markup

    # With no raw HTML, link or image, a pack's Markdown can neither run nor fetch anything.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "image", "autolink", "reference"])

    def markdown(text: str) -> Markup:
        tokens = parser.parse(text)
        for token in tokens:
            token.attrs.pop("style", None)
        html: str = parser.renderer.render(tokens, parser.options, {})
        return Markup(
            html.replace("⟦<strong>", "<strong class=quoted>").replace("</strong>⟧", "</strong>")
        )

    def shown(value: object) -> object:
        label = value.label if isinstance(value, Term) else value
        return label.to(language) if isinstance(label, Text) else "" if label is None else label

    def say(key: str, /, **values: object) -> str:
        return MESSAGES.say(language, f"ui_{key}", **values)

    environment = Environment(
        loader=FileSystemLoader([folder, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["markdown"] = markdown
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {"t": say, "language": language.value}
    return environment
