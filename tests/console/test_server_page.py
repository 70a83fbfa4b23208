"""The page Server."""

import re

import pytest
from console import (
    HOSTILE,
    choose_tab,
    expect_alert,
    expect_cells,
    open_table,
    press,
    quoted,
    turn_to,
)
from playwright.sync_api import expect

TIME = re.compile(r"^\d\d:\d\d:\d\d\.\d{3}$")


def figure(page, title):
    return page.locator(".measure", has=page.get_by_role("heading", name=title)).locator("header b")


@pytest.mark.parametrize("location", ["connected"])
def test_the_charts_follow_the_calls_of_other_clients(server, page):
    client = server.connect()
    client.hql("CREATE TABLE t (f)")
    turn_to(page, "Server")
    expect(figure(page, "Calls a second")).to_have_text("0")  # Watching does not count.
    for title in ("Memory", "Disk"):
        expect(figure(page, title)).to_have_text(re.compile(r"^[\d.,]+ (.i)?B$"))
    for number in range(200):
        client.hql(f"INSERT INTO t VALUES ('{number}', 'f', 'v')")
    expect(page.get_by_role("group", name="Latency").locator("circle").first).to_be_visible()
    rates = page.get_by_role("group", name="Calls a second").locator("g.series-0 circle")
    assert len({dot.get_attribute("cy") for dot in rates.all()}) > 1

    assert server.stop() == 0
    expect_alert(page, "Check that the server")
    expect(page.get_by_role("link", name="No answer")).to_be_visible()


def test_without_a_server_the_consoles_own_work_is_counted(console):
    console.sql("SELECT 1; SELECT 2")
    console.attempt("SELECT nothing")
    metrics = console.call("activity")["metrics"]
    assert 'colonnade_call_seconds_count{method="statement"} 3\n' in metrics
    assert 'colonnade_call_failures_total{method="statement"} 1\n' in metrics


def test_latencies_are_quantiles_of_the_calls_between_two_samples(page):
    quantiles = page.evaluate("""async () => {
        const { latency } = await import("/activity.js");
        const sample = (...counts) => ({
            calls: counts[2],
            buckets: new Map([0.1, 0.3, Infinity].map((bound, at) => [bound, counts[at]])),
        });
        const [before, after] = [sample(50, 50, 50), sample(70, 130, 150)];
        const between = [0.1, 0.5, 0.99].map((share) => latency(before, after, share));
        return [...between, String(latency(after, after, 0.5))];
    }""")
    assert quantiles == [pytest.approx(0.05), pytest.approx(0.2), 0.3, "NaN"]


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_a_running_query_is_listed_and_can_be_killed(console, page, endless):
    query = f"{endless} AND CAST(a.i AS TEXT) <> {quoted(HOSTILE)}"
    job = console.call("session/run", console.call("session/open", {}) | {"text": query})
    turn_to(page, "Server")
    expect_cells(page, "Running queries", [[query]], "td:last-child")
    page.get_by_role("button", name="Kill query").click()
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    assert "cancelled" in console.finish(job)[1]


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_changes_show_as_they_happen(console, page):
    console.sql("""CREATE TABLE t (k TEXT PRIMARY KEY, v TEXT); INSERT INTO t VALUES ('0', '0')""")
    open_table(page, "t")
    choose_tab(page, "Changes")
    press(page, "Write the statement")
    press(page, "Run")
    expect(page.get_by_role("list", name="Statements")).to_contain_text("CHANGE_STREAM")
    turn_to(page, "Server")
    page.get_by_label("Table to follow").select_option("t")
    expect(page.get_by_text("Waiting for changes")).to_be_visible()

    key = quoted(HOSTILE)
    console.sql(f"INSERT INTO t VALUES ({key}, 'a'); UPDATE t SET v = {key} WHERE k = {key}")
    changes = [[TIME, "write", HOSTILE, f"va{HOSTILE}"], [TIME, "write", HOSTILE, f"k{HOSTILE}va"]]
    expect_cells(page, "Changes", changes)
    expect_cells(page, "Changes", [["a"]], "del")
    press(page, "Pause")
    console.sql("DELETE FROM t WHERE k = '0'; TRUNCATE t")
    press(page, "Resume")
    later = [[TIME, "truncate", "", ""], [TIME, "delete", "0", "k0v0"]]
    expect_cells(page, "Changes", later + changes)
    console.sql("INSERT INTO t VALUES " + ", ".join(f"('{it}', '')" for it in range(3_000)))
    expect(page.get_by_text("3,004 changes, the last 100 shown")).to_be_visible()
