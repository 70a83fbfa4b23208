"""The page Query."""

import csv
import re

import pytest
from console import (
    HOSTILE,
    choose_tab,
    expect_alert,
    expect_cells,
    grid,
    press,
    quoted,
    run_script,
    start_script,
    turn_to,
)
from harness import eventually
from playwright.sync_api import expect

MILLION = "SELECT a.i * 1000 + b.i AS number FROM n a, n b"


def running(console):
    return [query["text"] for query in console.call("activity")["queries"]]


def download(page):
    with page.expect_download() as pending:
        press(page, "CSV")
    return pending.value.path().read_text()


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_a_script_gives_a_typed_grid_and_a_file(page):
    run_script(
        page,
        f"""CREATE TABLE t (id INTEGER PRIMARY KEY, "<b>text" TEXT, day DATE); -- a comment; here
        INSERT INTO t VALUES (9007199254740993, {quoted(HOSTILE)}, '2026-01-05'), (2, '=1+1', NULL);
        SELECT * FROM t""",
    )
    expect(page.get_by_role("list", name="Statements").locator("b")).to_have_text(
        ["Done", "2 rows changed"]
    )
    expect_cells(page, "Result", [["#", "idINTEGER", "<b>textTEXT", "dayDATE"]], "th")
    rows = [["1", "2", "=1+1", "NULL"], ["2", "9007199254740993", HOSTILE, "2026-01-05"]]
    expect_cells(page, "Result", rows)
    assert list(csv.reader(download(page).splitlines())) == [
        ["id", "<b>text", "day"],
        ["2", "'=1+1", ""],
        ["9007199254740993", HOSTILE, "2026-01-05"],
    ]
    press(page, "2")
    expect_cells(page, "Values", [rows[1][1:]], "td:nth-child(2)")


def test_a_table_of_families_has_a_column_for_each_qualifier_up_to_a_limit(console, page):
    cells = ", ".join(f"('wide', 'f:{number:04}', 'v')" for number in range(2_500))
    console.sql(f"""CREATE TABLE t (f); INSERT INTO t VALUES {cells};
        INSERT INTO t VALUES ('a', 'f:z', '1'), ('b', {quoted("f:" + HOSTILE)}, '2')""")
    run_script(page, "SELECT * FROM t WHERE ROW < 'c'")
    expect_cells(page, "Result", [["#", "row", f"f:{HOSTILE}", "f:z"]], "th")
    expect_cells(page, "Result", [["1", "a", "NULL", "1"], ["2", "b", "2", "NULL"]])
    run_script(page, "SELECT * FROM t WHERE ROW = 'none'")
    expect(page.get_by_text("No rows")).to_be_visible()
    run_script(page, "SELECT * FROM t")
    expect(page.locator(".outcome .notice")).to_contain_text("Only 2,000 columns are shown")


def test_an_error_shows_its_place_and_ends_the_script(console, page):
    run_script(
        page,
        f"CREATE TABLE t (f); SELECT {quoted('é' + HOSTILE)} FROM t WHERE f = 1 oops; DROP TABLE t",
    )
    expect_alert(page, HOSTILE.replace("'", "''"))
    expect(page.get_by_role("alert").locator("mark")).to_have_text("oops")
    expect_alert(page, "Run HELP")
    assert [table["path"] for table in console.call("tables")["tables"]] == ["/t"]
    run_script(page, "HELP")
    expect(page.get_by_text("refills a table's indexes")).to_be_visible()


def test_an_error_after_the_first_rows_is_shown_and_gives_no_file(thousand, page):
    run_script(page, "SELECT 1 / (a.i - 5) FROM n a, n b")
    expect_alert(page, "zero")
    expect_alert(page, "are missing")
    press(page, "CSV")
    expect(page.get_by_role("alert")).to_have_count(2)


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_a_million_rows_are_read_only_as_far_as_they_are_looked_at(thousand, console, page):
    run_script(page, f"{MILLION} ORDER BY number")
    expect(page.locator(".outcome .pager")).to_contain_text("Rows 1–100 of more than 10,000")
    press(page, "Next")
    expect_cells(page, "Result", [map(str, range(100, 200))], "td:nth-child(2)")
    choose_tab(page, "Chart")
    expect(page.get_by_text("These are the first 10,000 rows")).to_be_visible()
    [query] = console.call("activity")["queries"]
    assert query["rows"] < 500_000 and page.locator("*").count() < 2_000

    assert download(page).split() == ["number", *map(str, range(1_000_000))]
    run_script(page, "SELECT 1")  # That lets go of the rest.
    assert eventually(lambda: running(console) == [])


def test_turning_pages_reads_on_and_tells_if_the_query_was_killed(thousand, console, page):
    # With such long values, the rows that are read at first make only a few pages.
    padding = ", ".join(f"pad AS pad{number}" for number in range(12))
    console.sql(f"CREATE TABLE long AS SELECT '{'x' * 1_900}' AS pad")
    run_script(page, f"SELECT {padding} FROM n a, n b, long")
    pager = page.locator(".outcome .pager")
    expect(pager).to_contain_text(re.compile(r"Rows 1–100 of more than 4\d\d"))
    for first in range(101, 601, 100):
        press(pager, "Next")
        expect(pager).to_contain_text(f"Rows {first}–")
    expect_cells(page, "Result", [map(str, range(501, 601))], "td:nth-child(1)")
    [query] = console.call("activity")["queries"]
    console.call("activity/kill", {"query": query["id"]})
    while pager.get_by_role("button", name="Next").is_enabled():
        before = pager.text_content()
        press(pager, "Next")
        expect(pager).not_to_have_text(before)
    expect_alert(page, "are missing")


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_cancel_stops_the_query_and_so_does_leaving(console, page, endless):
    for stop in (lambda: press(page, "Cancel"), lambda: page.keyboard.press("Escape")):
        start_script(page, endless)
        assert eventually(lambda: running(console) == [endless])
        stop()
        expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
        expect(page.get_by_text("The statement was stopped")).to_be_visible()
        assert eventually(lambda: running(console) == [])
    start_script(page, endless)
    assert eventually(lambda: running(console) == [endless])
    page.wait_for_event("requestfinished", lambda request: request.url.endswith("job/take"))
    page.reload()
    assert eventually(lambda: running(console) == [])


def test_the_console_stops_while_a_query_runs(console, endless):
    console.call("session/run", console.call("session/open", {}) | {"text": endless})
    assert eventually(lambda: running(console) == [endless])
    assert console.stop() == 0


def test_a_page_has_its_own_namespace_and_transaction(console, page):
    console.sql("CREATE NAMESPACE shop; CREATE TABLE 'shop/t' (id INTEGER PRIMARY KEY)")
    run_script(page, "USE shop; BEGIN; INSERT INTO t VALUES (1)")
    expect(page.get_by_text("In a transaction")).to_be_visible()
    expect(page.get_by_text("in /shop")).to_be_visible()
    assert console.sql("SELECT * FROM 'shop/t'") == []
    run_script(page, "COMMIT")
    expect(page.get_by_text("In a transaction")).to_be_hidden()
    assert console.sql("SELECT * FROM 'shop/t'") == [["1"]]

    # A statement that was meant for a transaction does not run once that has made room for others.
    run_script(page, "BEGIN; INSERT INTO t VALUES (2)")
    for _ in range(64):
        console.call("session/open", {})
    run_script(page, "INSERT INTO t VALUES (3)")
    expect_alert(page, "rolled back")
    run_script(page, "SELECT * FROM 'shop/t'")
    expect_cells(page, "Result", [["1", "1"]])


def test_the_editor_completes_and_remembers(console, page):
    console.sql("CREATE TABLE readings (device TEXT PRIMARY KEY, depth DOUBLE)")
    turn_to(page, "Query")
    editor = page.get_by_label("SQL")
    for typed, offered, keys in [
        ("sel", ["SELECT"], ["Tab"]),
        (" * FROM r", ["readings"], ["Tab"]),
        (" ORDER BY de", ["depth", "device"], ["ArrowDown", "Enter"]),
    ]:
        page.keyboard.type(typed)
        expect(page.get_by_role("option")).to_have_text(offered)
        for key in keys:
            page.keyboard.press(key)
    first, second = "SELECT * FROM readings ORDER BY device", f"SELECT {quoted(HOSTILE)}"
    expect(editor).to_have_value(first)
    run_script(page, first)
    run_script(page, second)
    page.reload()
    expect(editor).to_have_value(second)
    page.keyboard.press("Alt+ArrowUp")
    expect(editor).to_have_value(first)
    press(page, "History")
    expect(page.get_by_role("dialog").locator("pre")).to_have_text([second, first])
    page.keyboard.type("img")
    page.get_by_role("dialog").locator("pre").click()
    expect(editor).to_have_value(second)

    editor.fill("SELECT 1; SELECT 2")
    editor.evaluate("(area) => area.setSelectionRange(0, 8)")
    press(page, "Run")
    expect_cells(page, "Result", [["1", "1"]])


def test_charts_draw_the_values(console, page):
    console.sql(f"""CREATE TABLE t (day DATE, place TEXT, "<b>n" INTEGER); INSERT INTO t VALUES
        ('2026-01-11', 'a', 40), ('2026-01-01', 'a', 10), ('2026-01-02', 'a', 20),
        ('2026-01-01', {quoted(HOSTILE)}, 35)""")
    chart = page.get_by_role("group", name="Chart")
    run_script(page, "SELECT * FROM t")
    choose_tab(page, "Chart")
    expect(chart.locator(".legend span")).to_have_text(["a", HOSTILE])
    dots = chart.locator("g.series-0 circle")
    expect(dots).to_have_count(3)
    x, y = ([float(dot.get_attribute(name)) for dot in dots.all()] for name in ("cx", "cy"))
    assert (x[2] - x[0]) / (x[1] - x[0]) == pytest.approx(10, rel=0.01)
    assert (y[0] - y[2]) / (y[0] - y[1]) == pytest.approx(3, rel=0.01) and y[2] < y[0]
    chart.press("ArrowRight")
    expect(chart.get_by_role("status")).to_have_text(f"2026-01-01a10{HOSTILE}35")

    run_script(page, 'SELECT place, SUM("<b>n") FROM t GROUP BY place ORDER BY 2')
    choose_tab(page, "Chart")
    expect(chart.locator("rect")).to_have_count(2)
    low, high = (float(bar.get_attribute("height")) for bar in chart.locator("rect").all())
    assert high / low == pytest.approx(2)
    expect(chart.locator("text", has_text=HOSTILE)).to_be_visible()
    page.get_by_label("Draw").select_option("Line")
    expect(chart.locator("circle")).to_have_count(2)

    run_script(page, "SELECT place FROM t")
    choose_tab(page, "Chart")
    expect(page.get_by_text("There are no numbers to draw")).to_be_visible()


def test_charts_have_axes_for_extreme_values(page):
    for select in [
        "SELECT 0, 0",
        "SELECT 1.7e308 AS x, 1.7e308 AS y",
        "SELECT 1.7e308 AS x, 1.7e308 AS y UNION ALL SELECT -1.7e308, -1.7e308",
        "SELECT 5e-324 AS x, 5e-324 AS y UNION ALL SELECT 0, 0",
        "SELECT 9007199254740993, 9007199254740993 UNION ALL SELECT 9007199254740994, NULL",
        "SELECT DATE '0001-01-01', 1 UNION ALL SELECT DATE '9999-12-31', 2",
        "SELECT TIMESTAMPTZ '2026-01-01 10:00:00.000001Z', 1 UNION ALL SELECT NOW(), 2",
    ]:
        run_script(page, select)
        choose_tab(page, "Chart")
        chart = page.get_by_role("group", name="Chart")
        expect(chart.locator("circle").first).to_be_visible()
        assert not re.search("NaN|Infinity|∞", chart.inner_html()), select


def test_explain_shows_the_plan_as_a_tree_with_its_counts(thousand, console, page):
    query = f"SELECT i FROM n WHERE i < 7 AND CAST(i AS TEXT) <> {quoted(HOSTILE)} ORDER BY -i"
    run_script(page, query, "Control+Shift+Enter")
    events, _ = console.attempt(f"EXPLAIN {query}")
    lines = events[-1]["lines"]
    stages = page.get_by_role("list", name="Plan").locator("li > div")
    expect(stages).to_have_text([line.strip() for line in lines])
    depths = stages.evaluate_all("""(all) => all.map((it) => {
        let depth = 0;
        while ((it = it.parentElement.closest("li"))) depth++;
        return depth - 1;
    })""")
    assert depths == [(len(line) - len(line.lstrip())) // 2 for line in lines] and max(depths) > 1
    expect(stages.filter(has_text="<img src=x")).to_have_count(1)
    expect(page.locator(".stat").first).to_have_text("Rows returned7")

    page.get_by_label("SQL").fill("TRUNCATE n")
    press(page, "Explain")
    expect_alert(page, "Syntax error")
    expect(grid(page, "Result")).to_be_hidden()
    assert console.sql("SELECT COUNT(*) FROM n") == [["1000"]]
