import pytest
from hub_test_base import shared_base


@pytest.fixture
def base():
    return shared_base().emptied()
