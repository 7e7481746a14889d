import pytest

from tests.cluster.machines import Cluster


@pytest.fixture
def cluster():
    """Redis, and no node yet."""
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def two_nodes():
    """For the tests that break nothing. One has threads, and the other's clock is an hour off."""
    with Cluster() as cluster:
        cluster.add_nodes(1, threads=4)
        cluster.add_nodes(
            1, prelude="import time; real = time.time; time.time = lambda: real() + 3600"
        )
        yield cluster
