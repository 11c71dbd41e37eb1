import os

import pytest
from hub_test_base import Base, shared_base


@pytest.fixture(scope="session")
def postgres_base(postgres, tmp_path_factory):
    with Base(tmp_path_factory.mktemp("base") / "data", postgres.new_database()) as opened:
        yield opened


@pytest.fixture
def base(request):
    """On SQLite, unless a test is marked `ON_BOTH` or `BASE_DATABASE` says `postgresql`."""
    if getattr(request, "param", os.environ.get("BASE_DATABASE")) == "postgresql":
        return request.getfixturevalue("postgres_base").emptied()
    return shared_base().emptied()
