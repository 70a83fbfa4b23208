"""Who may use a console, and for what."""

import os
import re
import stat
from pathlib import Path

import pytest
from certificates import issue_all, tls_flags
from console import Console, expect_alert, expect_cells, run_script, turn_to
from harness import COLONNADE, ROOT, Server, eventually, run
from playwright.sync_api import expect

SOURCES = "".join(path.read_text() for path in (ROOT / "src/console").glob("*.cc"))
CALLS = re.findall(r'\bAdd(Get|Upload|)\("([\w/]+)"', SOURCES)


def test_the_first_line_is_a_link_on_loopback_with_a_token_of_its_own(console, started, tmp_path):
    other = started(Console("--data", tmp_path / "other", "--no-browser"))
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{48}", console.link)
    assert other.token != console.token
    assert console.call("tables")["tables"] == []


def test_it_refuses_to_listen_beyond_loopback_or_on_a_port_in_use(console, tmp_path):
    for address, words in [("0.0.0.0:0", "only on loopback"), (console.address, "in use")]:
        done = run(COLONNADE, "console", "--data", tmp_path / "other", "--listen", address)
        assert done.returncode != 0 and done.stdout == "" and words in done.stderr


def test_every_call_needs_the_token_its_own_host_and_its_own_origin(console):
    assert len(CALLS) > 15
    port = console.address.rpartition(":")[2]
    for kind, name in CALLS:
        body = None if kind == "Get" else "{}"
        for status, headers in [
            (401, {"Authorization": None}),
            (401, {"Authorization": "Bearer "}),
            (401, {"Authorization": f"Bearer {console.token[:-1]}"}),
            (401, {"Authorization": f"Bearer {'0' * len(console.token)}"}),
            (403, {"Host": f"example.org:{port}"}),
            (403, {"Host": f"example.org:{port}", "Origin": f"http://example.org:{port}"}),
            (403, {"Origin": "http://example.org"}),
            (403, {"Origin": "http://127.0.0.1:1"}),
            (403, {"Origin": "null"}),
        ]:
            response, _ = console.request(f"/api/{name}", body, **headers)
            assert response.status == status, (name, headers)
            assert response.getheader("Access-Control-Allow-Origin") is None
    for path in (f"/api/tables?token={console.token}", "/%61pi/tables", "/api/unknown"):
        assert console.request(path, Authorization=None)[0].status == 401
    local = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert console.request("/api/tables", **local)[0].status == 200


def test_without_the_token_there_is_only_the_page(console):
    response, body = console.request("/", Authorization=None, Range="bytes=9000-9001,0-1")
    assert response.status == 200 and body == (ROOT / "src/console/page/index.html").read_bytes()
    assert "default-src 'none'" in response.getheader("Content-Security-Policy")
    assert console.request("/", Host="example.org")[0].status == 403
    for path in ("/../console.cc", "//api/tables", "/tsconfig.json"):
        assert console.request(path, Authorization=None)[0].status == 404


def test_a_malformed_call_gets_its_cause(console):
    for name, request, words in [
        ("table", b"{", "parse error"),
        ("table", {}, "'table' not found"),
        ("table", {"table": 7}, "must be string"),
        ("table", {"table": "*"}, "not an id"),
        ("job/take", {"job": 99}, "has ended"),
        ("session/run", {"session": 99, "text": "STATUS"}, "session has ended"),
        ("upload/import", {"upload": 99, "table": "t"}, "choose it again"),
        ("session/run", b" " * (16 << 20) + b"1", "at most 16 MiB"),
    ]:
        assert words in console.call(name, request)["error"]["message"]


def test_statements_use_no_files_and_none_of_the_shells_commands(console, tmp_path):
    file = tmp_path / "file.tsv"
    console.sql("CREATE TABLE t (f)")
    for script in (f"DUMP TABLE t INTO FILE '{file}'", f"LOAD DATA INFILE '{file}' INTO TABLE t"):
        assert "not permitted" in console.attempt(script)[1]
    request = console.call("session/open", {}) | {"text": f"DROP TABLE t;\nsystem touch {file}"}
    assert "commands of the shell" in console.call("session/run", request)["error"]["message"]
    assert not file.exists() and console.sql("SELECT * FROM t") == []


def test_the_browser_is_led_to_the_link_by_a_private_file(started, tmp_path):
    opened = tmp_path / "opened"
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\nprintf %s "$*" > {opened}\n')
    opener.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    console = started(Console("--data", tmp_path / "data", env=environment))
    file = Path(eventually(lambda: opened.exists() and opened.read_text()))
    assert console.token not in str(file) and stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    assert f"url={console.link}'" in file.read_text()
    assert console.stop() == 0 and not file.parent.exists()


def test_the_page_hides_its_token_and_says_when_it_has_none(console, visit):
    expect(
        visit(console, f"http://{console.address}/").get_by_text("Open the link")
    ).to_be_visible()
    page = visit(console)
    turn_to(page, "Query")
    assert page.url == f"http://{console.address}/#query"
    page.reload()
    expect(page.get_by_role("navigation", name="Pages")).to_be_visible()  # The token was kept.
    assert console.stop() == 0
    run_script(page, "SELECT 1")
    expect_alert(page, "Start colonnade console again")


@pytest.fixture
def connect_as(started, tmp_path):
    issue_all(tmp_path)
    (tmp_path / "grants").write_text("root admin /\nreader read /shop/open\n")
    flags = [*tls_flags(tmp_path, "server"), "--grants", tmp_path / "grants"]
    address = started(Server(tmp_path / "served", *flags)).address
    return lambda name: started(
        Console("--connect", address, *tls_flags(tmp_path, name), "--no-browser")
    )


def test_through_a_server_it_has_the_grants_of_its_identity(connect_as, visit):
    root, reader = connect_as("root"), connect_as("reader")
    root.sql("""CREATE NAMESPACE shop; CREATE NAMESPACE 'shop/open';
        CREATE TABLE 'shop/secret' (f) CHANGE_STREAM 1 DAY; CREATE TABLE 'shop/open/t' (f);
        INSERT INTO 'shop/open/t' VALUES ('r', 'f', 'v')""")
    [secret] = [it["id"] for it in root.call("tables")["tables"] if "secret" in it["path"]]
    for name in ("table", "table/rows", "table/cells", "table/changes"):
        refusal = reader.call(name, {"table": secret, "row": "cg"})["error"]
        assert refusal["category"] == "permission_denied"
    upload = reader.call("upload", b"id,n\n1,2\n") | {"table": "shop/open/new"}
    assert "not permitted" in reader.finish(reader.call("upload/import", upload))[1]
    assert "colonnade_call_seconds" in root.call("activity")["metrics"]

    page = visit(reader)
    expect_cells(page, "Tables", [["shop/open/t"]], "a")
    run_script(page, "SELECT * FROM 'shop/open/t'")
    expect_cells(page, "Result", [["1", "r", "v"]])
    for script in ("SELECT * FROM 'shop/secret'", "TRUNCATE 'shop/open/t'"):
        run_script(page, script)
        expect_alert(page, "only what the grants of its identity allow")
    turn_to(page, "Server")
    expect(page.get_by_text("need the admin grant")).to_be_visible()
    expect(page.get_by_role("group", name="Memory")).to_be_hidden()
