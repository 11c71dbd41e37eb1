"""The indexes that the Hub kept as it worked are what the records alone give."""

import pytest
from hub_databases import comparable
from hub_reviews import begin, draft, drafted, drafting, verifying
from sqlalchemy import delete, select, update

from circle_hub.records import tables
from circle_hub_contracts import HubError

INDEXES = (tables.sources, tables.runs, tables.shares, tables.reads)


def indexes(hub):
    with hub.store.read() as connection:
        return [comparable(connection.execute(select(table))) for table in INDEXES]


def test_lost_and_wrong_rows_are_made_again_and_work_goes_on(served, member, member_of):
    agent, colleague = member.agent(), member_of(served)
    receipt = drafted(agent)
    served.grants.share(served.operator, receipt["run"], colleague.name)
    verification = verifying(colleague.agent("verifying", "model-b"), receipt)
    verification.complete(verification.verification())
    left = drafting(agent)
    left.submit(draft(), mode="handoff", note="The level is left.")
    begin(member.agent("successor"), "case-review.draft", predecessor=left.run)
    under_way = drafting(agent)
    hits = agent.nodes(run=under_way.run, query="timeout")
    before = indexes(served)
    assert hits and all(before)

    with served.store.write() as connection:
        connection.execute(update(tables.runs).values(state="failed", owner="nobody"))
        connection.exec_driver_sql("DELETE FROM passages")
        for table in (tables.sources, tables.shares, tables.reads):
            connection.execute(delete(table))
    assert served.integrity.rebuild(served.operator) == {"runs": len(before[1])}

    assert indexes(served) == before
    assert agent.nodes(run=under_way.run, query="timeout") == hits
    under_way.complete(draft())


def test_a_member_may_not(served, member):
    with pytest.raises(HubError) as refused:
        served.integrity.rebuild(served.admin.local_caller(member.name))
    assert refused.value.problems[0].code == "NOT_PERMITTED"
