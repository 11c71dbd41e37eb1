from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from circle_hub.hub import Hub
from circle_hub.settings import Settings
from circle_hub_contracts import HubError

pytestmark = pytest.mark.either_database


def test_a_token_and_its_session_end_when_it_expires(tmp_path, new_database):
    now = datetime(2026, 1, 1, tzinfo=UTC)
    with closing(Hub(Settings(data=tmp_path, database_url=new_database()), lambda: now)) as hub:
        operator = hub.local_caller()
        brief = hub.people.create_token(operator, "operator", "2H")
        lasting = hub.people.create_token(operator, "operator")
        session = hub.sessions.open_by_token(brief["token"])
        assert brief["expires_at"] == "2026-01-01T02:00:00.000000Z"

        now += timedelta(minutes=119)
        assert hub.accounts.holder(brief["token"]) and hub.sessions.session_of(session)
        now += timedelta(minutes=1)
        assert not hub.accounts.holder(brief["token"]) and not hub.sessions.session_of(session)
        assert hub.accounts.holder(lasting["token"])
        expired = {each["id"]: each["expired"] for each in hub.people.list_tokens(operator)}
        assert expired == {brief["id"]: True, lasting["id"]: False}

        for wrong in ("", "0d", "30", "-1d", "soon"):
            with pytest.raises(HubError, match="not a duration"):
                hub.people.create_token(operator, "operator", wrong)
