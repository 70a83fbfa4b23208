"""The page Import."""

import gzip

import pytest
from console import HOSTILE, expect_alert, expect_cells, press, turn_to
from playwright.sync_api import expect


def choose_file(page, name, content):
    turn_to(page, "Import")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def drop_file(page, name, text):
    files = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, text],
    )
    page.get_by_role("main").dispatch_event("drop", {"dataTransfer": files})


def expect_text(page, text):
    expect(page.get_by_text(text)).to_be_visible()


@pytest.mark.parametrize("location", ["embedded", "connected"])
def test_a_dropped_file_shows_its_types_which_can_be_changed(console, page):
    value = HOSTILE.replace('"', '""')
    text = f'\ufeffCode;<b>Note;Zip;Price\r\n7;"{value}";10115;9,5\r\n8;;20095;3\r\n'
    drop_file(page, "<i>Sales 2026.csv", text)
    expect_text(page, "<i>Sales 2026.csv")
    expect_text(page, "2 records will make a new typed table")
    for column, kind in [("code", "INTEGER"), ("<b>note", "TEXT"), ("price", "DOUBLE")]:
        expect(page.get_by_label(f"Type of {column}")).to_have_value(kind)
    expect_cells(page, "Columns", [["78", f"{HOSTILE}NULL", "1011520095", "9,53"]], "td:last-child")
    expect(page.get_by_label("Table", exact=True)).to_have_value("i_sales_2026")
    assert console.call("tables")["tables"] == []

    page.get_by_label("Type of zip").select_option("TEXT")
    page.get_by_label("Type of price").select_option("DECIMAL(18, 2)")
    page.get_by_label("zip is of the key").check()
    page.get_by_label("Table", exact=True).fill(HOSTILE)
    press(page, "Import")
    expect_text(page, f"Imported 2 rows into {HOSTILE}")
    page.get_by_role("link", name="Open the table").click()
    headings = ["#", "codeINTEGER", "<b>noteTEXT", "zipTEXT · KEY", "priceDECIMAL(18, 2)"]
    expect_cells(page, "Rows", [headings], "th")
    rows = [["1", "7", HOSTILE, "10115", "9.50"], ["2", "8", "NULL", "20095", "3.00"]]
    expect_cells(page, "Rows", rows)


def test_a_doubt_points_to_the_option_that_settles_it(console, page):
    choose_file(page, "t.csv", "id,city\n1,Tromsø\n1,Oslo\n".encode("cp1252"))
    expect_alert(page, "--encoding")
    expect(page.locator(".named")).to_have_text("Encoding --encoding")
    page.get_by_label("Encoding").fill("windows-1252")
    page.keyboard.press("Enter")
    expect_text(page, "Tromsø")
    page.get_by_label("Type of city").select_option("DATE")
    press(page, "Import")
    expect_alert(page, 'line 2: the column "city" is DATE')
    page.get_by_label("Type of city").select_option("TEXT")
    press(page, "Import")
    expect_alert(page, "is also on line 2")
    assert console.call("tables")["tables"] == []
    page.get_by_label("Repeated keys").select_option("Keep the first")
    press(page, "Import")
    expect_text(page, "Left out 1 records")
    assert console.sql("SELECT * FROM t") == [["1", "Tromsø"]]


def test_rows_of_a_table_that_exists_are_replaced_only_after_a_warning(console, page):
    console.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, n TEXT); INSERT INTO t VALUES (1, 'old')")
    choose_file(page, "new.jsonl", b'{"id": 1, "n": 5}\n')
    expect(page.get_by_label("Type of n")).to_have_value("INTEGER")
    page.get_by_label("Table", exact=True).fill("t")
    # Leaving the name starts a preview, which the click must not overtake.
    page.get_by_role("button", name="Import").evaluate("(it) => { it.focus(); it.click(); }")
    expect_text(page, "will be added to the typed table that exists")
    expect_cells(page, "Columns", [["INTEGER", "TEXT"]], "td:nth-child(2)")
    assert console.sql("SELECT * FROM t") == [["1", "old"]]
    press(page, "Import")
    expect_text(page, "Imported 1 row into t")
    assert console.sql("SELECT * FROM t") == [["1", "5"]]


def test_the_progress_is_shown(console, page):
    choose_file(page, "t.csv", b"id,n\n" + b"".join(b"%d,1\n" % it for it in range(50_000)))
    expect_text(page, "50,000 records")
    page.evaluate("""() => {
        window.shares = [];
        const note = (changes) => shares.push(...changes.map(({ target }) => target.value));
        new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["value"] });
    }""")
    press(page, "Import")
    expect_text(page, "Imported 50,000 rows")
    shares = page.evaluate("shares")
    assert shares == sorted(shares) and 0.9 < shares[-1] <= 1
    assert console.sql("SELECT SUM(n) FROM t") == [["50000"]]


def test_a_preview_and_an_import_can_be_cancelled(console, page):
    billion_records = gzip.compress(b"id,n\n") + gzip.compress(b"1,2\n" * 1_000_000) * 1_000
    choose_file(page, "t.csv.gz", billion_records)
    expect(page.get_by_role("progressbar", name="Finding the types")).to_be_visible()
    press(page, "Cancel")
    expect_text(page, "import it as it is")
    press(page, "Import")
    expect(page.get_by_role("progressbar", name="Importing")).to_be_visible()
    press(page, "Cancel")
    expect_text(page, "If writing had begun")
    assert console.call("tables")["tables"] == []


def test_an_error_names_the_file_as_the_user_knows_it(page):
    choose_file(page, "cut.csv.gz", gzip.compress(b"id,n\n1,2\n" * 100)[:-12])
    expect_alert(page, '"cut.csv.gz"')
