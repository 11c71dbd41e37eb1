"""Whatever an author does to the file, no open finding is lost, doubled or moved to another
case."""

import random

import pytest
from hub_reviews import draft
from hub_rounds import Team, raised, row

pytestmark = pytest.mark.either_database

MODULES = ("Timeouts", "Links", "Logs")


class Author:
    """Knows which row is which case, by a number that the file does not have."""

    def __init__(self, seed, ids):
        self.chance, self.ids, self.count = random.Random(seed), ids, 0
        self.cases = dict(self.new() for _ in range(12))

    def new(self):
        self.count += 1
        is_blank = self.chance.random() < 0.3
        made = row(self.count, self.chance.choice(MODULES))
        return self.count, made | ({"expected": ""} if is_blank else {})

    def edit(self):
        """Each case is changed in at most one way in a round."""
        chance, order = self.chance, list(self.cases.items())
        for number in chance.sample(list(self.cases), 5):
            case, at = self.cases[number], [n for n, _ in order].index(number)
            match chance.choice(["title", "steps", "move", "insert", "delete"]):
                case "title" | "steps" as field:
                    case[field] += f" again {chance.randrange(10**6)}"
                case "move":
                    case["module"] = chance.choice(MODULES)
                    order.insert(chance.randrange(len(order)), order.pop(at))
                case "insert":
                    order.insert(at, self.new())
                case "delete":
                    order[at : at + 1] = [self.new()] * chance.randrange(2)
        self.cases = dict(order)

    def rows(self):
        numbers = {"kept": lambda at, n: f"TC-{n}", "renumbered": lambda at, n: f"TC-{at}"}
        name = numbers.get(self.ids, lambda *_: "")
        return [c | {"id": name(at, n)} for at, (n, c) in enumerate(self.cases.items(), 1)]


@pytest.mark.parametrize(
    ("seed", "ids"), [(1, "kept"), (2, "renumbered"), (3, "none"), (4, "renumbered")]
)
def test_findings_follow_their_cases(member, tmp_path, seed, ids):
    team, author, known = Team(member, tmp_path), Author(seed, ids), {}
    expected = set()
    for round_ in range(6):
        review = team.drafting(author.rows())
        picked = [
            n for n in author.chance.sample(list(author.cases), 3) if ("model", n) not in expected
        ]
        made = [
            raised(
                review, f"F{n}", author.cases[n]["title"], f"About {n}", code="self_contradiction"
            )
            for n in picked
        ]
        receipt = review.complete(draft(*made))
        if round_ % 3 < 2:
            team.verify(receipt)
        expected |= {("model", n) for n in picked}
        expected |= {("code", n) for n, case in author.cases.items() if not case["expected"]}

        number_of = {case["title"]: n for n, case in author.cases.items()}
        listed = team.drafter.nodes(run=team.last, view="findings")
        still = [
            (f["by"], number_of[f["case"]["title"]], f) for f in listed if f["status"] == "open"
        ]
        assert sorted(each[:2] for each in still) == sorted(
            e for e in expected if e[1] in author.cases
        )
        for by, number, found in still:
            assert known.setdefault((by, number), found["key"]) == found["key"]
            assert by == "code" or found["text"] == f"About {number}"
        gone = {key for (_, number), key in known.items() if number not in author.cases}
        assert gone == {f["key"] for f in listed if f["case"].get("deleted")}
        author.edit()
