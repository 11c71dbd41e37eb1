"""The quotation check, over the documents that a run may cite."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from circle_hub_contracts import SHORT_DIGEST, HubError, Items, Reference

from ..wording import MESSAGES
from .documents import DocumentHandle
from .matching import SHORTEST, Hit, copied_exactly, hits, is_short, mention
from .nearest import Passage, nearest
from .places import Place, locate

_CANDIDATES = 8
_SEARCHED_MISMATCHES = 200
"""Looking through every source for each of thousands of false quotations would take minutes."""
_MOST_CHARACTERS_SEARCHED = 20_000_000
"""After so much, a false quotation gets the nearest passage of the place that it cites."""
_CLEARLY = 15
_SHOWN = 600


class Citable:
    """The documents that a run may cite, with the target's items."""

    def __init__(
        self,
        documents: Sequence[DocumentHandle],
        target: DocumentHandle | None = None,
        items: Items | None = None,
    ) -> None:
        self.documents = documents
        self.target = target
        self._items = items
        self._by_ref = {handle.ref: handle for handle in reversed(documents)}
        self._mismatches = 0
        self._characters_searched = 0

    def handle(self, reference: Reference) -> DocumentHandle | None:
        handle = self._by_ref.get(f"{reference.scheme}:{reference.digest[:SHORT_DIGEST]}")
        return handle if handle and handle.digest.startswith(reference.digest) else None

    def place(self, ref: str) -> Place:
        reference = Reference.parse(ref)
        handle = self.handle(reference)
        if handle is None:
            raise MESSAGES.error("not_in_run")
        place = locate(handle, reference)
        item = self.item_at(place) if place.document.table else None
        if self._items and item is not None and "." in place.selector:
            # Citing one row of an item counts as citing all its rows.
            return self._over(place, item)
        return place

    def in_target(self, place: Place) -> bool:
        return self.target is not None and place.handle.ref == self.target.ref

    def item_at(self, place: Place) -> int | None:
        """The index of the item in which a place begins."""
        if self._items and self.in_target(place) and place.selector:
            return self._items.holding(place.offset + place.first)
        return None

    def place_of(self, item: int) -> Place:
        """All the positions of one of the target's items, by its index."""
        assert self.target is not None and self._items is not None
        whole = Place.whole(self.target).holding(self._items.firsts[item])
        first = self._items.firsts[item] - whole.offset
        return self._over(whole.between(first, self._items.lasts[item] - whole.offset), item)

    def _over(self, place: Place, item: int) -> Place:
        assert self._items is not None
        first, last = self._items.firsts[item], self._items.lasts[item]
        return replace(place, first=first - place.offset, last=last - place.offset)

    def texts_of(self, item: str) -> list[str]:
        """The lines, nodes or cells of one of the target's items."""
        if not (self.target and self._items) or item not in self._items.index:
            return []
        place = self.place_of(self._items.index[item])
        flat = place.content.flat
        return [flat.units[unit] for unit in flat.units_in(place.first, place.last)]

    def check(self, place: Place, quote: str) -> Hit:
        """Find the quotation, or raise an error whose fix is enough for one retry."""
        if not self._owns(place) and (copied := copied_exactly(place, quote)):
            return copied
        found = list(islice(self.matches(place, quote), _CANDIDATES if self._owns(place) else 1))
        if len(found) > 1:
            refs = ", ".join(hit.place.ref for hit in found)
            raise MESSAGES.error("quote_ambiguous", ref=place.ref, refs=refs)
        if not found:
            raise self._mismatch(place, quote)
        return found[0]

    def check_absent(self, place: Place, text: str) -> Place:
        """Check that the text appears nowhere in the place's source, and return that source."""
        whole = Place.whole(place.handle)
        if found := mention(whole, text):
            flat = found.content.flat
            passage = " ".join(flat.units[at] for at in flat.units_in(found.first, found.last))
            raise MESSAGES.error(
                "not_absent", text=text[:200], ref=found.ref, passage=passage[:_SHOWN]
            )
        return whole

    def matches(self, place: Place, quote: str) -> Iterator[Hit]:
        """The hits, one per item or place. A hit in the node at `place` itself is the only one."""
        seen: set[int | str] = set()
        for hit in hits(place, quote):
            owner = self.item_at(hit.place)
            key = hit.place.ref if owner is None else owner
            if key not in seen:
                seen.add(key)
                yield hit
            if place.selector and hit.place.first == place.first and not place.document.table:
                return

    def everywhere(self, quote: str) -> Iterator[Hit]:
        for handle in self.documents:
            yield from self.matches(Place.whole(handle), quote)

    def _owns(self, place: Place) -> bool:
        """Whether several matches are ambiguous here, which is so only in the target."""
        return bool(self._items) and self.in_target(place)

    def _mismatch(self, place: Place, quote: str) -> HubError:
        self._mismatches += 1
        if self._mismatches > _SEARCHED_MISMATCHES:
            return MESSAGES.error("quote_absent", ref=place.ref)
        if elsewhere := list(islice(self.everywhere(quote), 3)):
            refs = ", ".join(hit.place.ref for hit in elsewhere)
            if not is_short(quote):
                return MESSAGES.error("quote_elsewhere", ref=place.ref, refs=refs)
        here = nearest([place], quote, 1)
        around = [] if here and here[0].likeness > 100 - _CLEARLY else self._around(place, quote)
        # Prefer the cited place, unless another passage is clearly more similar.
        best = max(
            here + around, key=lambda each: each.likeness + _CLEARLY * (each in here), default=None
        )
        if best is None:
            return MESSAGES.error("quote_absent", ref=place.ref)
        return MESSAGES.error(
            "quote_short" if is_short(quote) else "quote_differs",
            ref=place.ref,
            shortest=SHORTEST,
            passage=best.text[: max(_SHOWN, 2 * len(quote))],
            passage_ref=best.place.ref,
        )

    def _around(self, place: Place, quote: str) -> list[Passage]:
        if self._characters_searched > _MOST_CHARACTERS_SEARCHED:
            return []
        whole = Place.whole(place.handle)
        self._characters_searched += sum(len(e.content.flat.squeezed) for e in whole.leaves())
        return nearest([whole], quote, 1)
