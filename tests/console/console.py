"""Runs a console, and uses its page as a person would."""

import http.client
import json
import subprocess
import urllib.parse

from harness import COLONNADE, PATIENCE
from playwright.sync_api import expect

# It would run, load or vanish wherever it was taken for markup, a script or a part of a statement.
HOSTILE = """<img src=x onerror=alert(1)>"'&amp;${alert(2)}%41#?"""


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


class Console:
    def __init__(self, *flags, **options):
        self.process = subprocess.Popen(
            [COLONNADE, "console", *flags], stdout=subprocess.PIPE, text=True, **options
        )
        self.link = self.process.stdout.readline().strip()
        parts = urllib.parse.urlsplit(self.link)
        self.address = parts.netloc
        [self.token] = urllib.parse.parse_qs(parts.query)["token"]

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode

    def request(self, path, body=None, **headers):
        """Return the response and its body. A header of None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        given = {name: value for name, value in headers.items() if value is not None}
        connection.request("GET" if body is None else "POST", path, body, given)
        with connection.getresponse() as response:
            return response, response.read()

    def call(self, name, request=None):
        body = json.dumps(request) if isinstance(request, dict) else request
        return json.loads(self.request(f"/api/{name}", body)[1])

    def finish(self, started):
        """Return the events of a job, and the message of its error if it has one."""
        events = []
        while True:
            news = self.call("job/take", started)
            events += news["events"]
            if news["has_ended"]:
                return events, news["error"] and news["error"]["message"]

    def attempt(self, script):
        return self.finish(
            self.call("session/run", self.call("session/open", {}) | {"text": script})
        )

    def sql(self, script):
        """Run a script in a session of its own, and return the rows of its last statement."""
        events, error = self.attempt(script)
        assert error is None
        return [row for event in events if event["kind"] == "rows" for row in event["rows"]]


def turn_to(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def choose_tab(page, name):
    page.get_by_role("tab", name=name).click()


def open_table(page, name):
    turn_to(page, "Tables")
    press(page, "Refresh")
    page.get_by_role("region", name="Tables").get_by_role("link", name=name, exact=True).click()


def start_script(page, script, key="Control+Enter"):
    turn_to(page, "Query")
    page.get_by_label("SQL").fill(script)
    page.keyboard.press(key)


def run_script(page, script, key="Control+Enter"):
    start_script(page, script, key)
    expect(page.locator(".outcome")).to_have_attribute("aria-busy", "false")


def grid(page, name):
    return page.get_by_role("region", name=name, exact=True)


def expect_cells(page, name, rows, selector="td"):
    """Wait until a grid has just these texts, or patterns."""
    expect(grid(page, name).locator(selector)).to_have_text([cell for row in rows for cell in row])


def expect_alert(page, words):
    expect(page.get_by_role("alert")).to_contain_text(words)
