"""A waiver covers exactly one fault, can be withdrawn, and every count follows it."""

import pytest
from hub_reviews import begin, case, counts, mind_map, module

pytestmark = pytest.mark.either_database


def checked(member, *cases, name="cases.km"):
    agent = member.agent()
    return begin(
        agent, "case-review.check", False, target=agent.upload(name, mind_map(module(1, *cases)))
    )


def faults(run):
    return [fact for fact in run.view("facts") if fact["state"] == "violated"]


def waive(member, run, fact):
    member.hub.command(
        "run", "waive", run.run, fact["id"], "--reason", "Meant.", "--user", member.name
    )


def test_other_faults_of_the_same_code_on_the_same_case_stay(member):
    twice = case(1, None, "Shown as A", "Shown as A", "Shown as B", "Shown as B", "Shown as B")
    run = checked(member, twice)
    first, *others = faults(run)
    waive(member, run, others[0])
    assert faults(run) == [first, others[1]]
    moved = checked(member, case(2), twice)
    assert [fact["data"]["text"] for fact in faults(moved)] == ["Shown as A", "Shown as B"]


def test_a_later_clash_with_another_case_or_in_another_file_is_not_waived(member):
    clash = (case(1, autoid="7"), case(2, autoid="7"))
    run = checked(member, *clash)
    (fault,) = faults(run)
    waive(member, run, fault)
    assert faults(checked(member, case(3), *clash)) == []
    assert len(faults(checked(member, case(4, autoid="7"), clash[1]))) == 1
    assert len(faults(checked(member, case(5), *clash, name="other.km"))) == 1


def test_all_counts_follow_a_waiver_and_its_withdrawal(served, member):
    run = checked(member, case(1), case(1, id="twin"))

    def counted():
        receipt = served.command("run", "show", run.run)["receipt"]
        (listed,) = served.command("run", "list", "--user", member.name)["runs"]
        states = [each["requirements"]["literal"] for each in run.view("states")]
        return {
            receipt["outcome"]["faults"],
            listed["outcome"]["faults"],
            counts(receipt, "literal")["violated"],
            len(receipt["violations"]),
            states.count("violated"),
            len(faults(run)),
        }

    (fault,) = faults(run)
    assert counted() == {1}
    unwaive = ("run", "unwaive", run.run, fault["id"], "--user", member.name)
    assert served.run(*unwaive).returncode == 2
    waive(member, run, fault)
    assert counted() == {0}
    served.command(*unwaive)
    assert counted() == {1}
