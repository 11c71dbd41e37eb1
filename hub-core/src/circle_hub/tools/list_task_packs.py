"""`list_task_packs`: what the caller may run, and what waits for them."""

from typing import Any

from circle_hub_contracts import JsonObject, Language, RunState, Scheme, short_ref

from ..access import Offer, Offers
from ..execution import BedList
from ..knowledge import Knowledge
from ..packs import Packs
from ..runs import RunFilter, RunIndex, RunRow, commentary_schema
from ..wiring import wired
from .answers import NextCall, TaskListAnswer
from .arguments import ListTaskPacks
from .calls import Call
from .paging import page, size_of, spot_of
from .schemas import compact

_MORE_THAN_A_PAGE = 150
_FIELD_NAMES = 350
"""Bytes for the answer's field names, its cursor and `next_call`."""
_LONG_TASK = 8_000
_SCHEMAS = ("parameters_schema", "result_schema")
_A_COMMENTARY: JsonObject = {
    "comments": [{"id": "C1", "text": "Look at this one first.", "rests_on": ["fact-1"]}]
}


@wired
class TaskList:
    packs: Packs
    knowledge: Knowledge
    offers: Offers
    index: RunIndex
    bed_list: BedList

    def list_task_packs(self, call: Call, arguments: ListTaskPacks) -> TaskListAnswer:
        user, own = call.caller.user, call.run
        wanted = own.inputs.task if own else arguments.task or None
        packs = self.offers.usable_packs(user)
        if wanted:
            offer = self.offers.named(user, wanted)
            on_beds: JsonObject = (
                {"beds": [*self.bed_list.offered(call.caller)]} if offer.task.on_bed else {}
            )
            tasks = [_compact_if_long(in_full(offer, call.language) | on_beds)]
        else:
            tasks = [in_brief(offer, call.language) for offer in self.offers.of(user)]
        products = self.knowledge.products() if (user.admin or packs) and not own else []
        listed, cursor = [*tasks, *products], arguments.cursor
        # The waiting runs are never counted: only those that this page could hold are read.
        passed = max(spot_of(cursor)[0] - len(listed), 0)
        waiting = self.index.rows(
            user,
            RunFilter(ids=[own.id] if own else None, waiting=True, own_or_shared=True),
            limit=_MORE_THAN_A_PAGE,
            offset=passed,
        )

        def node_at(index: int) -> JsonObject:
            return (
                listed[index]
                if index < len(listed)
                else _waiting(waiting[index - len(listed) - passed])
            )

        key = "next_start" if wanted else "next_choose" if packs else self._why_no_tasks(call)
        advice = call.say(key, user=user.name)
        room = call.answer_bytes - size_of(advice) - _FIELD_NAMES
        found = page(len(listed) + passed + len(waiting), node_at, cursor, room=room)
        placed = list(zip(found.indexes, found.nodes, strict=True))
        is_cut = any("part" in node and node["part"] != node["parts"] for node in found.nodes[-1:])
        if wanted and not is_cut:
            next_call = NextCall.to("start_run", task=offer.name, with_items=True)
        elif found.next_cursor:
            next_call = NextCall.to("list_task_packs", task=wanted, cursor=found.next_cursor)
        else:
            next_call = None
        return TaskListAnswer(
            tasks=[node for index, node in placed if index < len(tasks)],
            products=[node for index, node in placed if len(tasks) <= index < len(listed)],
            waiting=[node for index, node in placed if index >= len(listed)],
            next_cursor=found.next_cursor,
            next=call.say("next_part") if is_cut else advice,
            next_call=next_call,
        )

    def _why_no_tasks(self, call: Call) -> str:
        any_pack = any(pack.manifest.tasks for pack in self.packs.active())
        return "next_assign" if any_pack else "next_install"


def in_brief(offer: Offer, language: Language) -> JsonObject:
    return {
        "task": offer.name,
        "pack": offer.pack.name,
        "version": offer.pack.version,
        "title": offer.task.title.to(language),
        "summary": offer.task.summary.to(language),
        "needs_model": offer.task.needs_model,
    }


def in_full(offer: Offer, language: Language) -> JsonObject:
    task = offer.task
    shown = {"id", "kind", "tier", "scope", "judge_not_author"}
    return in_brief(offer, language) | {
        "procedure": task.procedure,
        "requirements": [
            each.model_dump(mode="json", include=shown) | {"title": each.title.to(language)}
            for each in task.requirements
        ],
        "groups": [
            {"group": each.id, "role": each.role.value, "title": each.title.to(language)}
            for each in task.groups
        ],
        "parameters_schema": task.parameters_schema,
        "result_schema": task.result_schema if task.needs_model else commentary_schema(),
        "example": task.example if task.needs_model else _A_COMMENTARY,
    }


def _compact_if_long(task: dict[str, Any]) -> JsonObject:
    """Compact a long task's schemas, so that it fits in one answer beside the products."""
    if size_of(task) <= _LONG_TASK:
        return task
    return task | {name: compact(task[name] or {}) for name in _SCHEMAS}


def _waiting(row: RunRow) -> JsonObject:
    is_done = row.state is RunState.COMPLETED
    return {
        "run": row.id,
        "task": row.task,
        "state": row.state.value,
        "title": row.title,
        "created_at": row.created_at,
        **({"block": row.block} if row.block else {}),
        "result": short_ref(Scheme.RECORD, row.result) if is_done and row.result else None,
        "next_task": row.next_task if is_done else None,
    }
