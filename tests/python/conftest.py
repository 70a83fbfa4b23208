import os
import uuid
from contextlib import closing

import pytest
from harness import Server

import colonnade

CLUSTER = os.environ.get("COLONNADE_TEST_CLUSTER", "").split()


@pytest.fixture(params=["local", "remote", *(["cluster"] if CLUSTER else [])])
def location(request, tmp_path):
    if request.param == "local":
        yield tmp_path / "data"
    elif request.param == "cluster":
        yield f"{CLUSTER[-1]}/test-{uuid.uuid4()}"
    else:
        server = Server(tmp_path / "data")
        yield f"thrift://{server.address}"
        assert server.stop() == 0


@pytest.fixture
def db(location):
    with colonnade.open(location, memory=64 << 20) as opened:
        yield opened


@pytest.fixture
def connection(location):
    with closing(colonnade.connect(location, memory=64 << 20)) as opened:
        yield opened
