import os
import uuid

import pytest
from door import Door

CLUSTER = os.environ.get("COLONNADE_TEST_CLUSTER", "").split()


@pytest.fixture(scope="module", params=["directory", *(["cluster"] if CLUSTER else [])])
def door(request, tmp_path_factory):
    """A server that the tests of a module share, each with tables of its own."""
    is_cluster = request.param == "cluster"
    started = Door(
        f"{CLUSTER[-1]}/test-{uuid.uuid4()}" if is_cluster else tmp_path_factory.mktemp("data")
    )
    yield started
    assert started.stop() == 0


@pytest.fixture
def serve(tmp_path):
    """Starts servers with the given flags, by default all on one directory."""
    started = []

    def start(*flags, location=tmp_path / "data", **options):
        started.append(Door(location, *flags, **options))
        return started[-1]

    yield start
    for server in started:
        if server.process.returncode is None:
            assert server.stop() == 0
