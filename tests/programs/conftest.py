import pytest
from harness import Server


@pytest.fixture
def serve(tmp_path):
    """Starts servers with the given flags, all on one directory."""
    started = []

    def start(*flags):
        started.append(Server(tmp_path / "served", *flags))
        return started[-1]

    yield start
    for server in started:
        if server.process.returncode is None:
            assert server.stop() == 0


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def client(server):
    """A connection, with the table t."""
    connected = server.connect()
    connected.hql("CREATE TABLE t (f, g, once TIME_ORDER DESC)")
    return connected
