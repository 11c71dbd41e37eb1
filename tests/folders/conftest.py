"""These tests share one Hub on SQLite."""

import pytest


@pytest.fixture(scope="session")
def site(lasting):
    return lasting("folders", lambda: None)


@pytest.fixture
def tester(site, member_of):
    return member_of(site)
