"""The report. It lays out what the records hold, and adds no opinion."""

from circle_hub_contracts import Items, Language, Report, RunContext, Standing

from ..wording import MESSAGES
from .annotations import annotations, tables
from .review import review_of
from .sections import Layout


def render(run: RunContext, items: Items, standing: Standing, language: Language) -> Report:
    review = review_of(run, standing)
    name = (run.target.title or run.target.name) if run.target else standing.run
    key = "report_check_title" if run.task == "check" else "report_title"
    return Report(
        title=MESSAGES.say(language, key, name=" ".join(name.split())),
        sections=Layout(run, items, standing, review, language).sections(),
        tables=tables(review, standing, language),
        annotations=annotations(review, language),
    )
