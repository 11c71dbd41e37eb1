"""`next_call`: the call that takes a run a step further.

An agent reads the items, then the facts, then the claims, and submits. The Hub records only which
items were read, so a cursor also carries how far the later views are: `12~3~` is item 12, fact 3,
and no claim left.
"""

from circle_hub_contracts import Mode, RequirementKind, RunState, Scheme, short_ref

from ..runs import Run, RunFilter, RunRevision, Runs
from ..wiring import wired
from .answers import NextCall
from .paging import cursor_of
from .views import View

READING_ORDER = (View.ITEMS, View.FACTS, View.CLAIMS)
_START, _SEPARATOR = "0", "~"

Bookmark = dict[View, str | None]
"""The cursor of each view, or None if it is read. A view that is missing is at its start."""
ONLY_ITEMS_LEFT: Bookmark = {View.FACTS: None, View.CLAIMS: None}


def bookmark_in(view: View, cursor: str | None) -> Bookmark:
    """Decode a cursor of `view`. The views before it count as read."""
    at = READING_ORDER.index(view)
    own, *later = (cursor or _START).split(_SEPARATOR, len(READING_ORDER) - at - 1)
    cursors = [*[None] * at, own, *(each or None for each in later)]
    return dict(zip(READING_ORDER, cursors, strict=False))


def cursor_in(view: View, bookmark: Bookmark) -> str | None:
    own, *later = (
        bookmark.get(each, _START) for each in READING_ORDER[READING_ORDER.index(view) :]
    )
    if own is None or all(each == _START for each in later):
        return own
    return _SEPARATOR.join([own, *(each or "" for each in later)])


@wired
class NextCalls:
    runs: Runs

    def of_run(self, run: Run, session: str | None, bookmark: Bookmark) -> NextCall | None:
        """The run's next call.

        The items resume at the bookmark, or else at the first unread one.
        """
        if run.is_executing:
            return _watch(run)
        if run.state is not RunState.OPEN:
            return None if self._is_taken_up(run) else _after_end(run, run.revision)
        if not may_submit(run):
            return None
        if View.ITEMS not in bookmark:
            bookmark = bookmark | {View.ITEMS: self._first_unread(run, session)}
        there_are = {View.ITEMS: True, View.FACTS: bool(run.facts), View.CLAIMS: has_claims(run)}
        for view in READING_ORDER:
            if there_are[view] and (cursor := cursor_in(view, bookmark)):
                return _read(run, view, cursor)
        return submit(run)

    def aside(self, run: Run | None, session: str | None) -> NextCall | None:
        """The next call after one that did not advance the run, such as a search or a failure."""
        if run is None:
            return None
        is_reading = run.state is RunState.OPEN and (unread := self._first_unread(run, session))
        bookmark = {View.ITEMS: unread} if is_reading else ONLY_ITEMS_LEFT | {View.ITEMS: None}
        return self.of_run(run, session, bookmark)

    def _first_unread(self, run: Run, session: str | None) -> str | None:
        # An author's reading never counts, so sending it back to the items would loop forever.
        is_author = any(author.session == session for author in run.authors_to_differ_from)
        resume = self.runs.progress(run).resume if must_read(run) and not is_author else None
        return cursor_of(resume) if resume else None

    def _is_taken_up(self, run: Run) -> bool:
        if not run.task.next_task:
            return False
        followers = RunFilter(takes=run.id, tasks=[run.task.next_task], state=RunState.COMPLETED)
        return bool(self.runs.index.rows(run.viewer, followers, limit=1))


def after_submission(run: Run, revision: RunRevision) -> NextCall | None:
    """It depends on the revision alone, so that a receipt is the same when it is replayed."""
    if revision.state is not RunState.OPEN:
        return _after_end(run, revision)
    if run.is_executing:
        return _watch(run)
    if revision.resume is not None and must_read(run):
        return _read(run, View.ITEMS, cursor_of(revision.resume))
    return submit(run)


def submit(run: Run, mode: Mode = Mode.FINAL) -> NextCall:
    return NextCall.to("submit_result", run=run.id, mode=mode.value)


def may_submit(run: Run) -> bool:
    return run.state is RunState.OPEN and (run.inputs.owner == run.viewer.id or run.viewer.admin)


def must_read(run: Run) -> bool:
    judgments = (each for each in run.task.requirements if each.kind is RequirementKind.JUDGMENT)
    return any(each.needs_reading for each in judgments)


def has_claims(run: Run) -> bool:
    return bool(run.handed_claims or run.inherited.claims or run.inherited.checkpoint)


def _read(run: Run, view: View, cursor: str) -> NextCall:
    return NextCall.to(
        "get_nodes",
        run=run.id,
        view=None if view is View.ITEMS else view.value,
        cursor=None if cursor == _START else cursor,
    )


def _watch(run: Run) -> NextCall:
    return NextCall.to("get_nodes", run=run.id, view=View.PROGRESS.value)


def _after_end(run: Run, revision: RunRevision) -> NextCall | None:
    if run.row and run.row.successor:
        return None
    if revision.state is RunState.HANDED_OFF:
        return NextCall.to("start_run", task=run.inputs.task, predecessor=run.id, with_items=True)
    # Never suggest executing on a device: that is the user's decision.
    task = None if run.inputs.bed else run.task.next_task
    if revision.state is RunState.COMPLETED and task and revision.result:
        result = short_ref(Scheme.RECORD, revision.result)
        return NextCall.to("start_run", task=task, target=result, with_items=True)
    return None
