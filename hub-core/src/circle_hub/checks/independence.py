"""Checking that a verifier is not an author of the work that it verifies."""

from collections.abc import Iterable

from circle_hub_contracts import Author


def is_independent(judge: Author, authors: Iterable[Author], *, other_user: bool = False) -> bool:
    """Both the session and the declared model must differ from every author's."""
    return not any(
        (judge.session is not None and judge.session == author.session)
        or (judge.model is not None and _model(judge) == _model(author))
        or (other_user and judge.user == author.user)
        for author in authors
    )


def distinct(authors: Iterable[Author]) -> tuple[Author, ...]:
    """Each author once. A session that only read is left out if it also submitted."""
    unique = list(dict.fromkeys(authors))
    with_model = {author.session for author in unique if author.model}
    return tuple(author for author in unique if author.model or author.session not in with_model)


def _model(author: Author) -> str | None:
    return author.model and author.model.strip().casefold()
