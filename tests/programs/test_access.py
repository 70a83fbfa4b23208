"""TLS, identities and grants."""

import contextlib
import inspect
import re
import socket
import ssl
import subprocess

import pytest
from certificates import connect_as, issue_all, tls_flags
from harness import COLONNADE, PATIENCE, ROOT, ColonnadeService, failure, ht, rpc, run
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

NOT_PERMITTED = 1000006
BAD_HANDLE = {589825, 589826, 589827, 589828}
GRANTS = """\ufeff# Who may do what.\r
root admin /\r
\r
reader   READ  /vault   # And all beneath it.
writer   write /vault/
"Next Door" admin /vaults
"""
METHODS = [name for name in dir(ColonnadeService.Iface) if not name.startswith("_")]

# What each statement needs, when it is run in /vault. "root" is the admin grant on /.
STATEMENTS = {
    "GET LISTING": "read",
    "SHOW TABLES": "read",
    "EXISTS TABLE t": "read",
    "DESCRIBE TABLE t": "read",
    "SHOW CREATE TABLE t": "read",
    "SELECT * FROM t": "read",
    "SELECT CELLS f FROM t": "read",
    "SELECT f, COUNT(*) FROM t GROUP BY f": "read",
    "SELECT COUNT(*) FROM CELLS(t)": "read",
    "EXPLAIN SELECT * FROM t": "read",
    "DUMP TABLE t": "read",
    "SELECT SUM(n) FROM typed WHERE id IN (SELECT id FROM typed)": "read",
    "INSERT INTO typed VALUES (2, 2)": "write",
    "UPDATE typed SET n = n + 1": "write",
    "DELETE FROM typed WHERE id = 2": "write",
    "TRUNCATE typed": "write",
    "CREATE TABLE copied AS SELECT * FROM typed": "admin",
    "SHOW INDICES t": "read",
    "VERIFY INDICES t": "read",
    "USE '/vault'": "read",
    "INSERT INTO t VALUES ('new', 'f', 'v')": "write",
    "DELETE * FROM t WHERE ROW = 'new'": "write",
    "LOAD DATA INFILE '-' INTO TABLE t": "write",
    "CREATE NAMESPACE n": "admin",
    "DROP NAMESPACE n": "admin",
    "CREATE TABLE u LIKE t": "admin",
    "ALTER TABLE t ADD (g)": "admin",
    "RENAME TABLE u TO v": "admin",
    "DROP TABLE v": "admin",
    "CREATE INDEX i ON t (f)": "admin",
    "REBUILD INDICES t": "admin",
    "DROP INDEX i ON t": "admin",
    "COMPACT TABLE t": "admin",
    "KILL QUERY 999": "root",
    "SHOW SERVERS": "root",
    "SET READONLY = FALSE": "root",
    # These show nothing of anyone else's.
    "SHOW QUERIES": "any",
    "STATUS": "any",
}
LEVELS = ["any", "read", "write", "admin", "root"]


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    directory = tmp_path_factory.mktemp("keys")
    issue_all(directory)
    (directory / "grants").write_bytes(GRANTS.encode())
    return directory


@pytest.fixture
def server(serve, keys, tmp_path):
    flags = ["--grants", keys / "grants", "--allow-shutdown", "--file-root", tmp_path]
    return serve(*tls_flags(keys, "server"), *flags)


@pytest.fixture
def connect(server, keys):
    return lambda name: connect_as(server, keys, name)


@pytest.fixture
def root(connect):
    client = connect("root")
    client.hql("CREATE NAMESPACE vault")
    client.hql("CREATE NAMESPACE vaults")
    client.hql("CREATE TABLE 'vault/t' (f TIME_ORDER DESC, INDEX f)")
    client.hql("INSERT INTO 'vault/t' VALUES ('r', 'f', 'secret')")
    client.hql("CREATE TABLE 'vault/typed' (id INTEGER PRIMARY KEY, n INTEGER)")
    return client


@pytest.fixture
def colonnade(server, keys, root):
    def as_user(name, *arguments):
        return run(COLONNADE, *arguments, "--connect", server.address, *tls_flags(keys, name))

    return as_user


def test_a_user_without_a_grant_is_refused_every_method(connect):
    stranger = connect("stranger")
    assert len(METHODS) > 170
    for name in METHODS:
        method = getattr(stranger, name)
        arguments = [None] * len(inspect.signature(method).parameters)
        if name in ("error_get_text", "generate_guid"):  # Hypertable gave them no exception.
            with pytest.raises(TApplicationException):
                method(*arguments)
        else:
            assert failure(method, *arguments).code == NOT_PERMITTED, name


def aimed_at_the_vault(client, owner):
    """Return a function that gives a method's arguments: the vault's names, and owner's handles."""
    table = owner.db_open_table(b"/vault/t")
    future = owner.future_open(0)
    mutator = owner.mutator_open(owner.ns, "vault/t", 0, 0)
    scanner = owner.scanner_open(owner.ns, "vault/t", ht.ScanSpec())
    values = {
        **dict.fromkeys(["table_name", "name", "new_name"], "vault/t"),
        **dict.fromkeys(["path", "new_path"], b"/vault/t"),
        **dict.fromkeys(["future", "ff"], future),
        **dict.fromkeys(["mutator", "writer"], mutator),
        **dict.fromkeys(["scanner", "scan"], scanner),
        "ns": client.ns,
        "table": table,
        "transaction": client.db_begin(),
        "command": "SELECT * FROM 'vault/t'",
        "current_namespace": b"/vault",
        "statement": b"SELECT * FROM typed",
        "mutate_spec": ht.MutateSpec("", 0, 0),
        "directory": b"backups",
        "id": int(owner.hql("SHOW QUERIES")[0].split()[0]),
    }
    owner.shared_mutator_refresh(owner.ns, "vault/t", values["mutate_spec"])

    def of(name):
        given = dict.fromkeys(inspect.signature(getattr(client, name)).parameters)
        given |= {key: values[key] for key in given.keys() & values.keys()}
        if "namespace" in name or "listing" in name or name == "get_tables":
            is_by_name = any(word in name for word in ("open", "create", "drop", "exists"))
            given["ns"] = "/vault" if is_by_name else owner.ns
        if name.startswith("tbl_"):
            given |= dict.fromkeys(given.keys() & {"scan", "name"})
        return given

    return of


def test_a_grant_elsewhere_opens_no_method(connect, root):
    # These name no namespace, table or handle of another.
    harmless = {"error_get_text", "generate_guid", "status", "future_open", "open_future"}
    harmless |= {"session_join", "handle_close", "db_take_snapshot", "db_track_query"}
    harmless |= {"db_report_queries", "db_queries", "db_begin", "txn_commit", "txn_take_snapshot"}
    neighbour = connect("Next Door")
    arguments_of = aimed_at_the_vault(neighbour, root)
    for name in sorted(set(METHODS) - harmless):
        arguments = arguments_of(name)
        error = failure(getattr(neighbour, name), *arguments.values())
        by_handle = arguments.keys() & {"ff", "mutator", "writer", "scanner"}
        if by_handle or arguments.get("ns") == root.ns or name.startswith("scan_"):
            assert error.code in BAD_HANDLE, (name, error)
        else:
            assert error.code == NOT_PERMITTED, (name, error)
    assert neighbour.db_queries() == [] and len(root.db_queries()) == 1
    assert [entry.name for entry in neighbour.namespace_get_listing(neighbour.ns)] == ["vaults"]
    assert root.read("vault/t") == [["r", "f", "", "secret"]]


def test_every_statement_needs_its_grant(colonnade):
    listed = colonnade("root", "shell", "-e", "HELP").stdout
    topics = re.findall(r"^  ([A-Z ]+?) +[a-z]", listed, re.MULTILINE)
    assert len(topics) > 25
    untried = [topic for topic in topics if not any(s.startswith(topic) for s in STATEMENTS)]
    assert untried == ["BEGIN", "COMMIT", "ROLLBACK"]  # They have a test of their own.
    for name, level in [("reader", "read"), ("writer", "write"), ("root", "root")]:
        for statement, needed in STATEMENTS.items():
            done = colonnade(name, "shell", "--namespace", "/vault", "-e", statement)
            is_allowed = LEVELS.index(level) >= LEVELS.index(needed)
            assert ("not permitted" not in done.stderr) == is_allowed, (name, done)
            assert (done.returncode == 0) == (is_allowed and "KILL" not in statement), (name, done)
    assert "has no grant" in colonnade("stranger", "shell", "-e", "STATUS").stderr


def test_transactions_and_change_streams_need_their_grants(colonnade, connect, root):
    script = "BEGIN; SELECT * FROM 'vault/t'; INSERT INTO 'vault/typed' VALUES (7, 7); COMMIT"
    for name, is_allowed in [("Next Door", False), ("reader", False), ("writer", True)]:
        done = colonnade(name, "shell", "-e", script)
        assert ("not permitted" not in done.stderr) == is_allowed == (done.returncode == 0), done
        assert ("secret" in done.stdout) == (name != "Next Door")
        assert root.hql("SELECT COUNT(*) FROM 'vault/typed'") == [str(int(is_allowed))]
    assert "connection was lost" in failure(connect("writer").txn_commit, root.db_begin()).message

    root.hql("ALTER TABLE 'vault/t' SET CHANGE_STREAM 1 DAY")
    root.hql("INSERT INTO 'vault/t' VALUES ('new', 'f', 'secret')")
    assert "secret" in colonnade("reader", "watch", "vault/t", "--wait", "0").stdout
    refused = colonnade("Next Door", "watch", "vault/t", "--wait", "0")
    assert refused.stdout == "" and "not permitted" in refused.stderr


def test_statements_that_the_server_runs_need_the_same(connect, root):
    neighbour, reader = connect("Next Door"), connect("reader")
    vault = reader.namespace_open("/vault")
    for statement, needed in STATEMENTS.items():
        if needed not in ("any", "read"):
            assert failure(reader.hql_query, vault, statement).code == NOT_PERMITTED, statement
        elif " t" in statement:
            elsewhere = re.sub(r" (t|typed)\b", r" 'vault/\1'", statement)
            assert failure(neighbour.hql, elsewhere).code == NOT_PERMITTED, statement
    neighbour.hql("CREATE TABLE 'vaults/t' (f)")
    assert root.namespace_exists("vaults /")  # The space is trimmed here, but not inside a path.
    for statement in [
        "SELECT * FROM 'vaults/t' AS a CROSS JOIN 'vault/t' AS b",
        "SELECT * FROM 'vault/^t'",
        "CREATE TABLE 'vaults/u' LIKE 'vault/t'",
        "RENAME TABLE 'vaults/t' TO 'vault/u'",
        "CREATE TABLE 'vaults /t' (f)",
        "DUMP TABLE 'vaults/t' INTO FILE 'out'",
        "SELECT * FROM 'sys/objects'",
    ]:
        assert failure(neighbour.hql, statement).code == NOT_PERMITTED, statement
    assert failure(neighbour.hql, "SELECT * FROM 'vaults/../vault/t'").code != 0


def test_a_reader_cannot_write_by_any_method(connect, root):
    reader = connect("reader")
    arguments_of = aimed_at_the_vault(reader, root)
    cell = ht.Cell(ht.Key("new", "f", ""), b"v")
    for name, more in [
        ("set_cell", {"cell": cell}),
        ("create_cell_unique", {"key": cell.key}),
        ("mutator_open", {}),
        ("async_mutator_open", {"future": reader.future_open(0)}),
        ("shared_mutator_set_cell", {"cell": cell}),
        ("tbl_write", {}),
        ("tbl_check_and_mutate", {"row": b"new"}),
        ("tbl_new_writer", {}),
    ]:
        arguments = (arguments_of(name) | more).values()
        assert failure(getattr(reader, name), *arguments).code == NOT_PERMITTED, name
    assert reader.read("vault/t") == [["r", "f", "", "secret"]]


def test_a_handle_does_not_follow_its_table_out_of_a_grant(connect, root):
    writer = connect("writer")
    table = writer.db_open_table(b"/vault/t")
    mutator = writer.mutator_open(writer.ns, "vault/t", 0, 0)
    root.hql("RENAME TABLE 'vault/t' TO 'vaults/t'")
    assert failure(writer.tbl_count_rows, table, rpc.Scan(), 0).code == NOT_PERMITTED
    assert failure(writer.mutator_set_cell_as_array, mutator, ["x", "f"]).code == NOT_PERMITTED


def test_an_object_store_needs_only_the_grants_of_its_namespace(colonnade, tmp_path):
    schema, records = tmp_path / "s.avsc", tmp_path / "r.jsonl"
    schema.write_text('{"type": "record", "name": "R", "fields": [{"name": "id", "type": "int"}]}')
    records.write_text('{"id": 1}\n')
    assert colonnade("Next Door", "objects", "define", "vaults/s", schema).returncode == 0
    assert (
        colonnade("Next Door", "objects", "import", "vaults/s", records, "--key", "id").returncode
        == 0
    )
    assert colonnade("Next Door", "objects", "get", "vaults/s", "1").stdout == '{"id":1}\n'
    assert "read grant" in colonnade("reader", "objects", "get", "vaults/s", "1").stderr
    assert "grant" in colonnade("Next Door", "objects", "define", "vault/s", schema).stderr


def test_only_a_signed_certificate_gets_in(server, keys, connect, colonnade):
    with socket.create_connection(("127.0.0.1", server.port)):  # It holds up nobody.
        for attempt in (
            server.connect,
            lambda: server.connect(ssl.create_default_context(cafile=keys / "ca.crt")),
            lambda: connect("forger"),
        ):
            with pytest.raises((TTransportException, OSError)):
                attempt()
        assert "unknown ca" in colonnade("forger", "shell", "-e", "STATUS").stderr
        assert "TLS" in run(COLONNADE, "shell", "--connect", server.address).stderr
        by_name = ["shell", "--connect", f"localhost:{server.port}", *tls_flags(keys, "root")]
        assert "hostname mismatch" in run(COLONNADE, *by_name).stderr


def test_a_query_belongs_to_whoever_started_it(connect, root):
    reader, writer = connect("reader"), connect("writer")
    reader.db_track_query(b'"writer": pretended')
    (query,) = reader.db_queries()
    assert (query.owner, query.text) == (b"reader", b'"writer": pretended')
    assert writer.db_queries() == []
    assert failure(writer.db_kill_query, query.id).code == NOT_PERMITTED
    assert root.hql("SHOW QUERIES")[0].endswith('\t"reader": "writer": pretended')


def test_the_identity_is_the_last_common_name(connect, root):
    nested = connect("nested")
    assert nested.read("vault/t") == [["r", "f", "", "secret"]]
    assert "reader" in failure(nested.hql, "SHOW SERVERS").message


@pytest.mark.parametrize("host, expected", [("localhost", "localhost"), ("127.0.0.1", None)])
def test_a_client_names_the_host_that_it_wants(keys, host, expected):
    names = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys / "server.crt", keys / "server.key")
    context.sni_callback = lambda _socket, name, _context: names.append(name)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(PATIENCE)
        address = f"{host}:{proxy.getsockname()[1]}"
        command = [COLONNADE, "shell", "--connect", address, *tls_flags(keys, "root")]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL), contextlib.suppress(OSError):
            context.wrap_socket(proxy.accept()[0], server_side=True).close()
    assert names == [expected]


def test_the_manuals_certificates_pass_strict_checks(tmp_path):
    commands = re.search(r"```sh\n(new=.*?)```", (ROOT / "docs/operating.md").read_text(), re.S)[1]
    assert run("sh", "-ec", commands, cwd=tmp_path).returncode == 0
    strict = ["openssl", "verify", "-x509_strict", "-CAfile", "ca.crt", "db.crt", "ada.crt"]
    assert run(*strict, cwd=tmp_path).stdout == "db.crt: OK\nada.crt: OK\n"


def test_stalled_handshakes_make_way_for_a_client(serve, keys):
    server = serve(*tls_flags(keys, "server"), "--max-connections", "4")
    with contextlib.ExitStack() as stalled:
        for _ in range(8):
            sender = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            sender.sendall(b"\x16\x03\x01")
        shell = ["shell", "--connect", server.address, *tls_flags(keys, "root"), "-e", "STATUS"]
        assert run(COLONNADE, *shell).stdout == "Colonnade OK\n"
    assert "closed an idle connection from 127.0.0.1" in server.process.stderr.readline()


def test_refused_shared_mutators_hold_no_slots(serve, keys):
    server = serve(*tls_flags(keys, "server"), "--grants", keys / "grants", "--max-handles", "3")
    root, reader = (connect_as(server, keys, name) for name in ("root", "reader"))
    root.hql("CREATE NAMESPACE vault")
    root.hql("CREATE TABLE 'vault/t' (f)")

    def write(client, application, family):
        spec = ht.MutateSpec(application, 0, 0)
        client.shared_mutator_set_cell_as_array(client.ns, "vault/t", spec, ["r", family])

    for name in "abcd":
        assert failure(write, reader, name, "f").code == NOT_PERMITTED
        assert "unknown" in failure(write, root, name, "unknown").message
    for name in "efg":
        write(root, name, "f")
    assert "--max-handles" in failure(write, root, "h", "f").message
    root.hql("DROP TABLE 'vault/t'")
    root.hql("CREATE TABLE 'vault/t' (f)")
    write(root, "h", "f")


def test_large_messages_cross_tls(root):
    value = bytes(range(256)) * 20_000
    root.set_cell(root.ns, "vault/t", ht.Cell(ht.Key("large", "f", ""), value))
    assert root.get_cell(root.ns, "vault/t", "large", "f") == value


def test_an_unsafe_or_mistaken_setup_does_not_start(keys, tmp_path):
    (tmp_path / "grants").write_text("# Fine.\nada lovelace read /\n")
    tls = tls_flags(keys, "server")
    for flags, advice in [
        (["--listen", "0.0.0.0:0"], "--insecure"),
        (["--http", "0.0.0.0:0"], "--insecure"),
        (["--grants", keys / "grants"], "--tls-cert"),
        (tls[:4], "authority"),
        ([*tls[:2], "--tls-key", keys / "root.key", *tls[4:]], "root.key"),
        ([*tls[:4], "--tls-ca", ROOT / "README.md"], "README.md"),
        ([*tls, "--grants", tmp_path / "grants"], "line 2"),
    ]:
        listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
        done = run(COLONNADE, "serve", "--data", tmp_path / "new", *listen, *flags)
        assert done.returncode == 2 and advice in done.stderr, flags
    assert not (tmp_path / "new").exists()
