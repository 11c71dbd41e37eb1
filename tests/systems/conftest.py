import pytest
from hub_systems import Admin, platform_with_a_map


@pytest.fixture(scope="session")
def warm_hub(tmp_path_factory):
    with Admin(tmp_path_factory.mktemp("systems") / "data") as opened:
        yield opened


@pytest.fixture
def admin(warm_hub):
    """One Hub with warm workers, and no resource, secret or login left from another test."""
    warm_hub.forget_systems()
    return warm_hub


@pytest.fixture
def platform():
    with platform_with_a_map() as simulator:
        yield simulator
