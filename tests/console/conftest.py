import shutil

import pytest
from console import Console
from harness import PATIENCE, Server
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE * 1000)

# With these, Chromium calls nobody by itself.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "the tests of the console need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def started():
    """Takes consoles and servers, and checks at the end that each stops well."""
    programs = []

    def take(program):
        programs.append(program)
        return program

    yield take
    running = [it for it in reversed(programs) if it.process.returncode is None]
    assert [it.stop() for it in running] == [0] * len(running)


@pytest.fixture
def location():
    """A test that also runs through a server has "connected" as a parameter of this name."""
    return "embedded"


@pytest.fixture
def server(started, tmp_path):
    return started(Server(tmp_path / "served"))


@pytest.fixture
def console(location, started, tmp_path, request):
    if location == "connected":
        flags = ["--connect", request.getfixturevalue("server").address]
    else:
        flags = ["--data", tmp_path / "data", "--memory", "256M"]
    return started(Console(*flags, "--no-browser"))


@pytest.fixture
def visit(browser):
    """Opens a console's page. It fails the test if the page throws, breaks its security policy,
    shows an alert(), or asks anyone but the console for anything."""
    context = browser.new_context(viewport={"width": 1100, "height": 760})
    context.set_default_timeout(PATIENCE * 1000)
    faults = []

    def open_page(console, link=None):
        def check_request(request):
            if not request.url.removeprefix("blob:").startswith(f"http://{console.address}/"):
                faults.append(request.url)
            if request.url.endswith("/x"):  # That is the image of HOSTILE.
                faults.append(request.url)

        def check_message(message):
            if message.type == "error" and "Failed to load resource" not in message.text:
                faults.append(message.text)

        def check_dialog(dialog):
            if dialog.type != "beforeunload":
                faults.append(dialog.message)
            dialog.accept()

        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("dialog", check_dialog)
        page.goto(link or console.link)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def page(console, visit):
    return visit(console)


@pytest.fixture
def thousand(console):
    """The table n, with the numbers from 0 to 999."""
    values = ", ".join(f"({number})" for number in range(1000))
    console.sql(f"CREATE TABLE n (i INTEGER PRIMARY KEY); INSERT INTO n VALUES {values}")


@pytest.fixture
def endless(thousand):
    """A query that takes hours."""
    return "SELECT COUNT(*) FROM n a, n b, n c, n d WHERE a.i + b.i + c.i + d.i < 0"
