"""What a reader is shown of a run that rests on sources which they may not read.

An author may read the verification of their work, but not the verifier's own uploads. They see each
quotation, and nothing else of such a source: not its name, and no text around the quotation.
"""

from collections.abc import Container

from circle_hub_contracts import Citation, Problem

from ..wording import MESSAGES
from .stored import AcceptedResult

UNNAMED = "•••"


def without_sources(judged: AcceptedResult, withheld: Container[str]) -> AcceptedResult:
    """Hide the names of the sources whose references are in `withheld`."""

    def bare(citation: Citation) -> Citation:
        source = citation.source
        if source is None or source.ref not in withheld:
            return citation
        unnamed = source.model_copy(update=dict.fromkeys(("name", "title", "document_id"), UNNAMED))
        return citation.model_copy(update={"source": unnamed, "before": "", "after": ""})

    claims = tuple(
        claim.model_copy(update={"citations": tuple(map(bare, claim.citations))})
        for claim in judged.claims
    )
    return judged.model_copy(update={"claims": claims})


def without_passages(problem: Problem) -> Problem:
    """Replace a problem's text, since it may show a passage of a withheld source."""
    return MESSAGES.problem("problem_withheld", problem.at).model_copy(
        update={"code": problem.code}
    )
