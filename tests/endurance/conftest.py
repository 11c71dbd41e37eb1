"""`nox -s endurance` runs these. Their files' names keep them out of the ordinary suite."""

import pytest
from hub_databases import Postgres


@pytest.fixture(scope="session")
def postgres():
    server = Postgres(durable=True)
    yield server
    server.remove()
