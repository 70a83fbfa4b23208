import pytest
from harness import COLONNADE, Server, run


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


@pytest.fixture(params=["embedded", "connected"])
def location(request, tmp_path):
    if request.param == "embedded":
        return ["--data", tmp_path / "data", "--memory", "64M"]
    return ["--connect", request.getfixturevalue("server").address]


@pytest.fixture
def command(location):
    return [COLONNADE, "shell", *location]


@pytest.fixture
def shell(command, tmp_path):
    def call(*flags, stdin=""):
        done = run(*command, *flags, stdin=stdin, cwd=tmp_path)
        return done.returncode, done.stdout

    assert call("-e", "CREATE TABLE t (f)") == (0, "")
    return call
