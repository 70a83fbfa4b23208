"""The page Tables."""

import re

import pytest
from console import HOSTILE, choose_tab, expect_cells, grid, open_table, press, quoted
from playwright.sync_api import expect

ANY = re.compile(".")


def test_an_empty_database_leads_to_an_example_that_runs(page):
    expect(page.get_by_role("link", name="Import a file")).to_be_visible()
    press(page, "Start from an example")
    press(page, "Run")
    expect_cells(page, "Result", [["-2.0", "3.5", "1.0"]], "td:nth-child(3)")


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_the_tree_has_sizes_schemas_and_indexes(console, visit):
    path = quoted(f"{HOSTILE}/{HOSTILE}")
    console.sql(f"""CREATE NAMESPACE {quoted(HOSTILE)}; CREATE TABLE other (f TTL 3 DAYS, INDEX f);
        CREATE TABLE {path} (id INTEGER PRIMARY KEY, "<b>name" TEXT NOT NULL);
        CREATE INDEX "<i>x" ON {path} ("<b>name");
        INSERT INTO {path} VALUES (1, {quoted(HOSTILE)}), (2, ''); COMPACT TABLE {path}""")
    page = visit(console)
    size = re.compile(r"[1-9][\d.]* (Ki)?B")
    expect_cells(page, "Tables", [[f"{HOSTILE}/{HOSTILE}", "2", size], ["other", "0", "0 B"]])
    tree = page.get_by_role("navigation", name="Tables")
    page.get_by_label("Filter tables").fill("IMG")
    expect(tree.locator("summary")).to_have_text([HOSTILE])
    tree.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{HOSTILE}/{HOSTILE}")
    page.reload()  # The address names the table.
    expect_cells(page, "Rows", [["1", "1", HOSTILE], ["2", "2", "empty"]])
    choose_tab(page, "Schema")
    expect_cells(page, "Columns", [["id", "INTEGER", "key 1"], ["<b>name", "TEXT", "not null"]])
    expect_cells(page, "Indexes", [["<i>x", re.compile("^CREATE INDEX .*<b>name")]])
    press(page, "Query this table")
    press(page, "Run")
    expect_cells(page, "Result", [["1", "1", HOSTILE], ["2", "2", "empty"]])

    open_table(page, "other")
    expect(page.get_by_text("This table is empty")).to_be_visible()
    choose_tab(page, "Schema")
    expect_cells(page, "Columns", [["f", "any bytes", re.compile("expires after 3 days")]])
    expect_cells(page, "Indexes", [["f", "Its values"]])


def test_rows_come_in_pages_from_any_key(thousand, page):
    def expect_keys(first, end):
        expect_cells(page, "Rows", [map(str, range(first, end))], "td:nth-child(2)")

    open_table(page, "n")
    expect_keys(0, 50)
    press(page, "Next")
    expect_keys(50, 100)
    press(page, "Previous")
    expect_keys(0, 50)
    for key, check in [
        ("ten", lambda: expect(page.get_by_role("alert")).to_contain_text("ten")),
        ("950", lambda: expect_keys(950, 1000)),
    ]:
        page.get_by_label("Start at key").fill(key)
        page.keyboard.press("Enter")
        check()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_a_row_of_any_width_opens_with_its_qualifiers_and_versions(console, visit):
    row = quoted(HOSTILE)
    cells = ", ".join(f"({row}, 'wide:{number:05}', 'v{number}')" for number in range(30_000))
    column = quoted(f"note:{HOSTILE}")
    console.sql(f"""CREATE TABLE t (note, wide); INSERT INTO t VALUES {cells};
        INSERT INTO t VALUES ('2026-01-01 10:00', {row}, {column}, 'old'),
                             ('2026-02-01 10:00', {row}, {column}, {row})""")
    page = visit(console)
    open_table(page, "t")
    expect_cells(page, "Rows", [[HOSTILE, HOSTILE * 2, "00000v000001v100002v2and more"]])
    press(page, HOSTILE)
    drawer = page.get_by_role("dialog", name=f"Row {HOSTILE}")
    versions = [
        [f"note:{HOSTILE}", HOSTILE, "2026-02-01 10:00:00.000"],
        ["another version", "old", "2026-01-01 10:00:00.000"],
    ]
    expect_cells(page, "Cells", versions, "tr:nth-child(-n+2) td")
    press(drawer, "Next")
    expect_cells(page, "Cells", [[f"v{it}" for it in range(98, 198)]], "td:nth-child(2)")
    drawer.get_by_label("Family").select_option("wide")
    drawer.get_by_label("Qualifier starts with").fill("2999")
    expect_cells(page, "Cells", [[f"wide:{it}", f"v{it}", ANY] for it in range(29_990, 30_000)])
    expect(drawer.get_by_role("button", name="Next")).to_be_disabled()


def test_bytes_that_are_no_text_are_spelled_out_and_still_name_their_row(console, visit):
    console.sql(f"""CREATE TABLE t (k BYTES PRIMARY KEY, v TEXT);
        INSERT INTO t VALUES (X'ff00', 'a\u202eb'), (X'ff01', '{"long " * 10_000}')""")
    page = visit(console)
    open_table(page, "t")
    cut = re.compile("^(long ){39}long…$")
    expect_cells(page, "Rows", [["1", r"\xff\x00", r"a\xe2\x80\xaeb"], ["2", r"\xff\x01", cut]])
    press(page, "2")
    expect(grid(page, "Cells")).to_contain_text("long " * 3_000)
    expect(grid(page, "Cells")).to_contain_text("48.8 KiB")
