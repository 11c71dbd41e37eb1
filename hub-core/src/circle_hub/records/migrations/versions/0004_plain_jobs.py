"""Scheduled jobs in plain columns, in place of APScheduler's pickles.

A row may come from a backup that anyone could have edited, so nothing is unpickled: the plain
values are read from the pickle's opcodes, and no class is looked up or called.
"""

import io
import json
import logging
import pickletools
import re
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_LONGEST_ARGUMENTS = 1 << 20
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = re.compile(r"BININT[12]?|LONG[14]|BINFLOAT|(SHORT_)?BIN(UNICODE|BYTES)")
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

log = logging.getLogger(__name__)


def upgrade() -> None:
    connection = op.get_bind()
    pickled = connection.execute(sa.text("SELECT id, next_run_time, job_state FROM jobs")).all()
    of_jobs = "FROM pointers WHERE name LIKE 'job/due/%' OR name LIKE 'job/problem/%'"
    noted = {row.name: row.value for row in connection.execute(sa.text(f"SELECT * {of_jobs}"))}
    connection.execute(sa.text(f"DELETE {of_jobs}"))
    op.drop_table("jobs")
    jobs = op.create_table(
        "jobs",
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("action", "arguments", "timing")),
        *(sa.Column(name, sa.Text) for name in ("next_at", "last_at", "problem")),
    )
    for name, due, state in pickled:
        try:
            row = _job(name, due, bytes(state), noted)
        except _UNREADABLE:
            log.warning("The stored job %a could not be read, and was dropped", name)
        else:
            connection.execute(jobs.insert(), row)


def _job(name: str, due: float | None, state: bytes, noted: dict[str, str]) -> dict[str, Any]:
    held = _plain_values(state)["kwargs"]
    action, arguments, when = held["action"], held["arguments"], held["when"]
    if not (action.isprintable() and when.isprintable() and isinstance(arguments, dict)):
        raise ValueError
    last = json.loads(noted.get(f"job/due/{name}", "null"))
    problem = noted.get(f"job/problem/{name}")
    return {
        "name": name,
        "action": action,
        "arguments": _as_json(arguments),
        "timing": _same_times(when),
        "next_at": due and datetime.fromtimestamp(due, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "last_at": last and _timestamp(last),
        "problem": problem,
    }


def _timestamp(text: str) -> str:
    return datetime.fromisoformat(text).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _same_times(when: str) -> str:
    """The cron line that means under crontab(5) what this one meant to APScheduler."""
    if len(fields := when.split()) != 5:
        return when
    # APScheduler ignored whatever followed a name or a range of names, such as a step.
    day, month, weekday = (
        re.sub(r"([a-z]+(?:-[a-z]+)?)[^,]*", r"\1", field) for field in fields[2:]
    )
    # It also needed both the day and the weekday to match, where crontab(5) takes either.
    both = "" if day.startswith("*") or weekday.startswith("*") else "+"
    return " ".join((*fields[:2], day, month, both + weekday))


def _as_json(arguments: object) -> str:
    """A few bytes of pickle can repeat one list a billion times."""
    text = io.StringIO()
    for piece in json.JSONEncoder().iterencode(arguments):
        text.write(piece)
        if text.tell() > _LONGEST_ARGUMENTS:
            raise ValueError
    return text.getvalue()


def _plain_values(pickled: bytes) -> Any:
    """A pickle's dicts, lists, strings and numbers, with `None` in place of every other object."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: list[Any] = []
    for code, argument, _ in pickletools.genops(pickled):
        if code.name == "MARK":
            marks.append(len(stack))
        elif code.name == "MEMOIZE":
            memo.append(stack[-1])
        elif code.name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument or 0])
        elif code.name == "STOP":
            break
        elif code.stack_after:
            taken = code.stack_before
            if pickletools.markobject in taken:
                first = marks.pop() - taken.index(pickletools.markobject)
            else:
                first = len(stack) - len(taken)
            stack[first:] = [_value(code.name, argument, stack[first:])]
    return stack[-1]


def _value(code: str, argument: object, taken: list[Any]) -> Any:
    if code == "EMPTY_DICT":
        return {}
    if code == "EMPTY_LIST" or "TUPLE" in code:
        return taken
    if code.startswith("SETITEM"):
        taken[0].update(zip(taken[1::2], taken[2::2], strict=True))
        return taken[0]
    if code.startswith("APPEND"):
        taken[0].extend(taken[1:])
        return taken[0]
    return argument if _LITERALS.fullmatch(code) else _CONSTANTS.get(code)
