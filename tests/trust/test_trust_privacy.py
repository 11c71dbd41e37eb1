"""Nobody learns what another user kept private, by any tool, report, export or page."""

import io
import json
import random
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from hub_console import Client
from hub_reviews import (
    begin,
    case,
    cite,
    codes,
    draft,
    drafted,
    drafting,
    finding,
    mind_map,
    module,
    verifying,
)
from hub_rounds import Team as Rounds
from hub_rounds import raised, row

pytestmark = pytest.mark.either_database

VIEWS = ("all_items", "facts", "sources", "claims", "states", "violations", "report", "cross_item")
FORMATS = ("md", "html", "xlsx", "km", "xmind", "sarif", "junit")
QUOTE = "the fuse is rated for five amperes"


@pytest.fixture
def trio(served, member_of):
    return [member_of(served) for _ in range(3)]


def as_user(member, *words):
    return member.hub.run(*words, "--user", member.name)


def share(owner, run, other, verb="share"):
    assert as_user(owner, "run", verb, run, other.name).returncode == 0


def unpacked(data):
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        data = b"\n".join(map(archive.read, archive.namelist()))
    return data.decode(errors="replace")


def all_that_is_told(member, runs, refs, folder):
    """Everything that a user is answered about some runs and references, as one text."""
    agent, told = member.agent("looking"), []
    told += [agent.call("list_task_packs"), as_user(member, "run", "list", "--json").stdout]
    with Client(member.hub, member.token) as browser:
        told += [browser.get(page).text for page in ("/runs", "/quality")]
        for run in runs:
            told += [agent.nodes(run=run, view=view) for view in VIEWS]
            told += [browser.get(f"/runs/{run}{page}").text for page in ("", "/report", "/notes")]
            if told[-4] == [] and "SOURCE_UNAVAILABLE" in told[-1]:
                continue
            told += [unpacked(browser.get(f"/runs/{run}/download/{f}").content) for f in FORMATS]
            told += [
                agent.nodes(run=run, query="fuse amperes"),
                as_user(member, "run", "show", run, "--json").stdout,
            ]
            told += [agent.call("resolve_reference", run=run, quote=f"{QUOTE} x")]
            told += [browser.get(f"/runs/{run}/source", params={"ref": ref}).text for ref in refs]
            bundle = folder / f"{member.name}-{run}.zip"
            if as_user(member, "run", "export", run, "--output", bundle).returncode == 0:
                told.append(unpacked(bundle.read_bytes()))
                bundle.unlink()
    for ref in refs:
        told += [agent.nodes(ref=ref), agent.call("resolve_reference", ref=ref)]
        told.append(agent.call("resolve_reference", ref=f"{ref}#ptr=/claims"))
    asked = agent.call("start_run", task="referral.ask", parameters={"question": "fuse amperes"})
    return json.dumps([*told, asked])


def verified_with_a_private_source(agent, receipt, around, opinion):
    text = f"# {around}\n\nBy {around}, {QUOTE}, says {around}.\n"
    private = agent.upload(f"{around}.md", text)
    review = verifying(agent, receipt, sources=[{"ref": private, "group": "design"}])

    def result(quote):
        found = finding(review.at(0), cite(private, quote), name="N1", description=opinion)
        return review.verification("PARTIAL", new_findings=[found])

    # The refusal shows the nearest passage of the source, and stays as the run's first cause.
    assert around in json.dumps(review.submit(result(f"By him, {QUOTE}, says he.")))
    return review.complete(result(QUOTE)), private


def test_a_round_takes_nothing_from_a_run_that_its_user_may_not_read(trio):
    a, b, _ = trio
    first = drafted(a.agent())
    share(a, first["run"], b)
    changed = mind_map(module(1, case(1), case(2), case(3), case(9)))

    def next_round(member, secret):
        review = drafting(member.agent(secret, secret), changed, predecessor=first["run"])
        served = json.dumps([review.view("claims"), review.view("report")])
        review.items = review.view("all_items")
        review.complete(draft(finding(review.at(-1), description=secret)))
        return served + json.dumps(review.view("report"))

    assert "secret-of-b" not in next_round(a, "secret-of-a")
    told_b = next_round(b, "secret-of-b")
    assert "secret-of-a" not in told_b and "This case is wrong." in told_b
    assert "secret-of-b" not in next_round(a, "later")


def test_a_verifiers_upload_is_seen_only_as_quoted_and_only_by_the_author(trio, tmp_path):
    a, b, c = trio
    receipt = drafted(a.agent())
    share(a, receipt["run"], b)
    share(a, receipt["run"], c)
    done, private = verified_with_a_private_source(
        b.agent("v", "model-b"), receipt, "zzaround", "zzopinion"
    )
    runs, refs = [receipt["run"], done["run"]], [private, done["result"]]

    def knows(member):
        told = all_that_is_told(member, runs, refs, tmp_path)
        return [each in told for each in ("zzopinion", "zzaround")]

    assert [knows(a), knows(b), knows(c)] == [[True, False], [True, True], [False, False]]
    assert "five amperes" in as_user(a, "run", "report", receipt["run"]).stdout
    assert "may not read: 1" in as_user(c, "run", "report", receipt["run"]).stdout
    assert as_user(b, "run", "unshare", done["run"], a.name).returncode == 2


def test_a_reader_can_continue_only_what_was_handed_off(trio):
    a, b, _ = trio
    review = drafting(a.agent())
    share(a, review.run, b)
    continuing = {"task": "case-review.draft", "predecessor": review.run}
    assert codes(b.agent().call("start_run", **continuing)) == ["NOT_PERMITTED"]
    assert review.submit({}, mode="handoff")["state"] == "handed_off"
    assert b.agent().call("start_run", **continuing)["errors"] == []


def test_without_its_pack_a_member_neither_submits_nor_asks_the_catalog(served, member, famx):
    agent = member.agent()
    review = drafting(agent, **famx)
    root = review.started["locked"]["root"]

    def refusals():
        return [
            codes(review.submit(draft(), mode="check")),
            codes(agent.call("resolve_reference", run=review.run, command="slb timeout 5")),
            codes(agent.call("get_nodes", run=review.run, ref=root)),
        ], bool(agent.nodes(run=review.run, query="slb"))

    assert refusals() == ([[], [], []], True)
    served.command("user", "unassign", member.name, "case-review")
    assert refusals() == (
        [["PACK_NOT_ASSIGNED"], ["SOURCE_UNAVAILABLE"], ["SOURCE_UNAVAILABLE"]],
        False,
    )
    assert review.submit({}, mode="cancel")["state"] == "cancelled"


def test_a_share_is_listed_and_withdrawn_with_the_sources_that_only_it_gave(served, trio):
    a, b, _ = trio
    one, other = drafting(a.agent()), drafting(a.agent(), mind_map(module(1, case(77))))
    share(a, one.run, b)
    share(a, other.run, b)
    assert served.command("run", "show", one.run, "--user", a.name)["shared_with"] == [b.name]

    def reads():
        asked = ({"run": one.run}, {"ref": one.started["target"]}, {"ref": one.manual})
        return [not b.agent().call("get_nodes", **each)["errors"] for each in asked]

    assert reads() == [True, True, True]
    assert as_user(b, "run", "unshare", one.run, b.name).returncode == 2
    with Client(served, a.token) as browser:
        assert f"Unshare from {b.name}" in browser.get(f"/runs/{one.run}").text
        assert browser.send_form(f"/runs/{one.run}/unshare", user=b.name).status_code == 303
        assert b.name not in browser.get(f"/runs/{one.run}").text
    assert reads() == [False, False, True]
    share(a, other.run, b, "unshare")
    assert reads() == [False, False, False]
    assert as_user(a, "run", "unshare", one.run, b.name).returncode == 2


@dataclass
class Known:
    """What the model knows of one run."""

    receipt: dict
    owner: int
    lineage: str
    content: str
    opinions: set
    """Canaries that whoever may read the run may learn."""
    sources: set
    """Canaries that only its owner, and those with whom it is shared, may learn."""
    is_draft: bool = True
    author: int | None = None
    shared: set = field(default_factory=set)

    def canaries_for(self, user):
        if user == self.owner or user in self.shared:
            return self.opinions | self.sources
        return self.opinions if user == self.author else set()


class Team:
    """Random moves on a real Hub, beside a model of who may know what."""

    def __init__(self, members, seed):
        self.members, self.chance, self.runs, self.refs = members, random.Random(seed), [], []
        self._numbers = iter(range(100, 1000))

    def canary(self):
        return f"zq{self.members[0].name}q{next(self._numbers)}qz"

    def readable_drafts(self, user):
        return [run for run in self.runs if run.is_draft and run.canaries_for(user)]

    def draft(self, user, earlier=None):
        session, model, said, title, manual = (self.canary() for _ in range(5))
        agent = self.members[user].agent(session, model)
        if earlier:  # The same cases and sources, so that judgments are carried.
            content, sources = earlier.content, earlier.sources
            more = {"predecessor": earlier.receipt["run"], "sources": earlier.receipt["bound"]}
            lineage = [r for r in self.readable_drafts(user) if r.lineage == earlier.lineage]
            carried = set().union(*(run.opinions for run in lineage))
        else:
            content, sources, carried = mind_map(module(1, case(1, title))), {manual}, {title}
            ref = agent.upload("manual.md", f"# Manual\n\nThe fuse of {manual} has amperes.\n")
            more = {"sources": [{"ref": ref, "group": "manual"}]}
        review = drafting(agent, content, **more)
        review.items = review.view("all_items")
        receipt = review.complete(draft(finding(review.at(0), description=said)))
        receipt["bound"] = more["sources"]
        self.refs += [review.started["target"], review.manual, receipt["result"]]
        opinions = carried | {session, model, said}
        self.runs.append(
            Known(receipt, user, review.started["lineage"], content, opinions, sources)
        )

    def verify(self, user, of):
        session, model, said, around = (self.canary() for _ in range(4))
        agent = self.members[user].agent(session, model)
        receipt, private = verified_with_a_private_source(agent, of.receipt, around, said)
        self.refs += [private, receipt["result"]]
        opinions, sources = of.opinions | {session, model, said}, of.sources | {around}
        self.runs.append(Known(receipt, user, of.lineage, "", opinions, sources, False, of.owner))

    def move(self, kind):
        user = self.chance.randrange(3)
        shares = [(run, other) for run in self.runs for other in sorted(run.shared)]
        if kind == "unshare":
            run, other = self.chance.choice(shares)
            share(self.members[run.owner], run.receipt["run"], self.members[other], "unshare")
            run.shared.remove(other)
        elif kind == "share":
            run = self.chance.choice(self.runs)
            run.shared.add(other := self.chance.choice([n for n in range(3) if n != run.owner]))
            share(self.members[run.owner], run.receipt["run"], self.members[other])
        elif kind == "draft":
            self.draft(user)
        else:
            offered = [(other, run) for run, other in shares if run.is_draft]
            own = [(run.owner, run) for run in self.runs if run.is_draft]
            (self.verify if kind == "verify" else self.draft)(
                *self.chance.choice(offered * 3 + own)
            )


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_after_random_shares_reviews_and_withdrawals_each_knows_only_their_part(
    trio, seed, tmp_path
):
    team = Team(trio, seed)
    moves = ["share", "share", "verify", "verify", "round", "round"]
    team.chance.shuffle(moves)
    for kind in ("draft", "share", *moves, "unshare"):
        team.move(kind)
    everything, kept = set().union(*(r.opinions | r.sources for r in team.runs)), set()
    for user, member in enumerate(trio):
        runs, refs = [run.receipt["run"] for run in team.runs], sorted(set(team.refs))
        told = set(re.findall(r"zq\w+?qz", all_that_is_told(member, runs, refs, tmp_path)))
        allowed = set().union(*(run.canaries_for(user) for run in team.runs))
        assert told == allowed
        kept |= everything - allowed
    assert kept


def test_a_reviewer_is_told_of_the_attempts_that_another_reviewer_sent_back(served, member_of):
    author, first, second = (member_of(served, packs=["change-review"]) for _ in range(3))
    diff = f"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old line\n+new line of {author.name}\n"
    writer, earlier, verdicts = author.agent(), {}, []
    for reviewer in (first, second):
        run = begin(
            writer, "change-review.propose", target=writer.upload("a.diff", diff), **earlier
        )
        answers = [{"finding": "F1", "value": "fixed", "reason": "Done."}] * bool(earlier)
        proposed = run.complete({"summary": "Change it.", "dispositions": answers})
        share(author, run.run, reviewer)
        review = begin(
            reviewer.agent("r", "model-b"), "change-review.review", target=proposed["result"]
        )
        where = cite(review.items[0]["ref"], "new line")
        found = {"id": "F1", "severity": "major", "location": where, "description": "No."}
        done = review.complete({"verdict": "changes_requested", "findings": [found]})
        earlier = {"predecessor": review.run}
        verdicts.append(done["outcome"]["verdict"])
    assert verdicts == ["changes_requested", "blocked"]


def test_what_is_said_in_a_private_round_is_not_told_to_readers_of_an_earlier_one(trio, tmp_path):
    a, b, _ = trio
    team, rows = Rounds(a, tmp_path), [row(1), row(2, expected="TBD")]
    first = team.drafting(rows)
    team.verify(first.complete(draft(raised(first, "F1", "Set option 1", "No zero is tried."))))
    keys = [each["key"] for each in team.findings().values()]
    share(a, first.run, b)
    for key in keys:
        team.run("finding", "comment", key, "zzopen")
    second = team.drafting([*rows, row(3)])
    second.complete(draft())
    for key in keys:
        team.run("finding", "comment", key, "zzcomment")
    team.run("finding", "dismiss", *keys, "--reason", "zzreason")

    def knows(member):
        listed = as_user(member, "finding", "list", first.run, "--json").stdout
        assert [each["status"] for each in json.loads(listed)["findings"]] == ["dismissed"] * 2
        with Client(member.hub, member.token) as browser:
            pages = [browser.get(f"/runs/{first.run}/findings/{key}").text for key in keys]
        told = "".join([listed, *pages, all_that_is_told(member, [first.run], [], tmp_path)])
        return [each in told for each in ("zzopen", "zzcomment", "zzreason", second.run)]

    assert [knows(a), knows(b)] == [[True] * 4, [True, False, False, False]]
    share(a, second.run, b)
    assert knows(b) == [True] * 4
    share(a, second.run, b, "unshare")
    assert knows(b) == [True, False, False, False]
