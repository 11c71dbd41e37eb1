"""Whether a claim raises a finding that is already known."""

from collections.abc import Iterable

from circle_hub_contracts import FindingStatus, TrackedFinding

from .. import references

_ALIKE, _RELATED = 0.7, 0.35


def earlier_twin(
    new: TrackedFinding, known: Iterable[TrackedFinding], gap_codes: Iterable[str]
) -> TrackedFinding | None:
    """The known finding that `new` repeats: same code, same case and same subject.

    Merging two different findings would hide one, so an open finding must also have a similar
    description. So must a gap on a branch, since all of a branch's gaps quote its title.
    """
    scored = []
    for each in known:
        if (each.code, each.item) != (new.code, new.item) or each.case.is_away or not each.claim:
            continue
        likeness, same_words = _likeness(each.text.en, new.text.en), _quote_overlaps(each, new)
        is_closed = each.status in (FindingStatus.REFUTED, FindingStatus.DISMISSED)
        if new.item is None:
            is_twin = likeness >= (_RELATED if is_closed else _ALIKE) and same_words
        elif is_closed:
            is_twin = same_words or likeness >= _ALIKE
        else:
            is_twin = likeness >= (_RELATED if same_words and new.code not in gap_codes else _ALIKE)
        if is_twin:
            scored.append((likeness, each))
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def has_new_evidence(new: TrackedFinding, known: TrackedFinding) -> bool:
    """Whether `new` quotes evidence that neither the known claim nor its verifier quoted."""
    settled = [c for claim in (known.claim, known.word) if claim for c in claim.citations]
    before = [_plain(each.quote) for each in settled]
    cited = (c for c in (new.claim.citations if new.claim else ()) if c.kind == "evidence")
    return any(all(_plain(each.quote) not in earlier for earlier in before) for each in cited)


def _quote_overlaps(one: TrackedFinding, other: TrackedFinding) -> bool:
    first, second = (
        _plain(f.claim.location.quote) if f.claim and f.claim.location else "" for f in (one, other)
    )
    return first in second or second in first


def _likeness(one: str, other: str) -> float:
    """The proportion of words, or Chinese bigrams, that two texts share."""
    first, second = set(references.terms(one)), set(references.terms(other))
    return (
        2 * len(first & second) / (len(first) + len(second))
        if first or second
        else float(one == other)
    )


def _plain(text: str) -> str:
    return "".join(text.split()).casefold()
