"""The Hub's answers against Gitea, gzip, sort and curl. `nox -s oracles` sends many more."""

import gitea_oracle
import options_oracle
import pytest
from hub_gitea import Gitea
from hub_knowledge import opened_knowledge

from circle_hub.settings import Settings


def test_no_fitting_request_is_invalid_and_giteas_refusals_are_caught(tmp_path):
    with Gitea() as gitea:
        rows = gitea_oracle.compared(gitea, tmp_path, 500)
    caught, refused = gitea_oracle.caught(rows)
    assert gitea_oracle.wrongly_refuted(rows) == []
    assert {kind for _, kind, _, _ in rows} >= {*gitea_oracle.REFUSALS, "accepted"}
    assert refused > 150 and caught >= 0.95 * refused
    fitting = [answer.status for sample, _, _, answer in rows if sample.change == "none"]
    assert fitting.count("valid") >= 0.95 * len(fitting)


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    with opened_knowledge(Settings(data=tmp_path_factory.mktemp("options"))) as opened:
        yield opened


# Every sample has the ten digits, which are unknown by design. sort refuses them all, so they
# would be an eighth of its refusals in a short sample.
@pytest.mark.parametrize(("program", "count"), [("gzip", 250), ("sort", 1000), ("curl", 250)])
def test_no_accepted_option_is_invalid_and_unknown_ones_are_caught(knowledge, program, count):
    rows = options_oracle.compared(knowledge, program, count)
    accepted = [answer for said, answer in rows if said == "accepted"]
    refused = [answer.status for said, answer in rows if said == "unknown option"]
    assert [each.text for each in accepted if each.status == "invalid"] == []
    assert sum(each.status == "valid" for each in accepted) >= 0.8 * len(accepted) > 50
    assert refused.count("invalid") >= 0.9 * len(refused) > 30
