"""`referral.ask`: passages that answer a question, or else the users who may know.

A referral uses no private text: only the topics that a user declared, and the catalog's names for
the commands that their completed runs cited. A command's module is its menu in the catalog, since a
module's name in a user's own document would be private.
"""

import re
from collections.abc import Iterator
from itertools import islice

from circle_hub_contracts import Checked, Fact, JsonObject, RunState, Shape, State, Submission, Term

from ..access import Offers
from ..documents import Search
from ..evidence import Originals
from ..knowledge import Knowledge
from ..records import Accounts, Store, User, pointers
from ..references import DocumentHandle, terms, words
from ..runs import Driver, Run, RunFilter, Runs
from ..wiring import wired

TOPICS = "topics/"
_SHOWN, _LOOKED_AT, _RUNS_OF_A_USER = 5, 40, 200
_ENOUGH_OF_THE_QUESTION = 0.6
_ASKING_WORDS = re.compile(
    r"\b(who|what|which|when|where|why|how|knows?|about|does|do|is|are|can|could|should|the|an?|of"
    r"|to|in|for|on|with|i|we|it|and|or|anyone|work|works)\b"
    r"|请问|谁|知道|了解|熟悉|怎么样?|如何|为什么|什么|哪[个里些]?|是否|可以|[的是吗呢]",
    re.IGNORECASE,
)


class ReferralStatus(Term):
    ANSWERED = "answered", "已回答", "answered"
    REFERRED = "referred", "已转介", "referred"
    NO_HOLDER_KNOWS = "no_holder_knows", "无人了解", "nobody is known to know"


class Declared(Shape):
    topics: tuple[str, ...] = ()
    contact: str


@wired
class Referrals(Driver):
    store: Store
    accounts: Accounts
    search: Search
    knowledge: Knowledge
    offers: Offers
    originals: Originals
    runs: Runs

    def check(self, run: Run, submission: Submission | None) -> Checked:
        question = str(run.inputs.parameters["question"])
        asker = run.viewer
        passages = list(islice(self._passages(asker, question), _SHOWN))
        referrals = [] if passages else self._referrals(asker, question)
        status = (
            ReferralStatus.ANSWERED
            if passages
            else ReferralStatus.REFERRED
            if referrals
            else ReferralStatus.NO_HOLDER_KNOWS
        )
        facts = [
            Fact(
                id=f"{status}-{number}",
                code=f"referral.{status}",
                state=State.SATISFIED,
                ref=str(row["ref"]) if passages else None,
                message=status.label,
                data=row,
            )
            for number, row in enumerate(passages or referrals, 1)
        ]
        outcome: JsonObject = {
            "status": status.value,
            "passages": [*passages],
            "referrals": [*referrals],
        }
        return Checked(facts=tuple(facts), outcome=outcome)

    def _passages(self, asker: User, question: str) -> Iterator[JsonObject]:
        query = _ASKING_WORDS.sub(" ", question)
        wanted = set(terms(query, of_query=True))
        hits = self.search.find(self._readable(asker), query) if wanted else []
        for hit in hits[:_LOOKED_AT]:
            text = hit.text(query)
            if len(wanted & set(terms(f"{hit.title} {text}"))) >= _ENOUGH_OF_THE_QUESTION * len(
                wanted
            ):
                yield {"ref": hit.ref, "title": hit.title, "text": text}

    def _readable(self, asker: User) -> list[DocumentHandle]:
        documents = self.originals.documents_of(asker)
        if self.offers.may_read_knowledge(asker):
            current = (build for build in self.knowledge.builds() if build.current)
            for root in dict.fromkeys(
                self.knowledge.lock(b.product, b.build).root for b in current
            ):
                documents += self.knowledge.manuals(root)
        return documents

    def _referrals(self, asker: User, question: str) -> list[JsonObject]:
        with self.store.read() as connection:
            declared = pointers.under(connection, TOPICS)
        may_see_commands = self.offers.may_read_knowledge(asker)
        found = []
        for user in self.accounts.all():
            if user.id not in declared or user.disabled or user.id == asker.id:
                continue
            own = Declared.model_validate(declared[user.id])
            commands = self._commands_cited_by(user) if may_see_commands else []
            modules = sorted({name.rpartition(" ")[0] for name in commands})
            grounds = {
                kind: [name for name in names if _is_named_in(question, name)]
                for kind, names in (
                    ("topic", own.topics),
                    ("command", commands),
                    ("module", modules),
                )
            }
            if any(grounds.values()):
                found.append((user, own, grounds))
        found.sort(key=lambda each: [-len(names) for names in each[2].values()])
        return [
            {
                "rank": rank,
                "user": user.name,
                "contact": own.contact,
                "topics": list(own.topics),
                "rests_on": [
                    {"kind": k, "value": name} for k, names in grounds.items() for name in names
                ],
            }
            for rank, (user, own, grounds) in enumerate(found[:_SHOWN], 1)
        ]

    def _commands_cited_by(self, user: User) -> list[str]:
        own = self.runs.find(
            user, RunFilter(owner=user.id, state=RunState.COMPLETED), limit=_RUNS_OF_A_USER
        )
        results = filter(None, map(self.runs.result_of, own))
        checks = (
            check for result in results for claim in result.claims for check in claim.commands
        )
        return sorted({check.answer.command for check in checks if check.answer.command})


def _is_named_in(question: str, name: str) -> bool:
    return bool(words(name)) and set(terms(name, of_query=True)) <= set(terms(question))
