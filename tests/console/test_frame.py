"""What holds on every page: widths, themes and the keyboard."""

from console import HOSTILE, expect_cells, open_table, press, quoted, run_script, turn_to
from playwright.sync_api import expect

# Returns the parts of the page that would have to be scrolled sideways. Only grids may be.
TOO_WIDE = """() => [...document.querySelectorAll("html, .top, main, section, .content, .card")]
    .filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.className || it.tagName)"""


def test_no_page_is_wider_than_the_window(console, page):
    name = HOSTILE.replace(" ", "") * 3
    console.sql(f"""CREATE TABLE {quoted(name)} (k TEXT PRIMARY KEY, n INTEGER);
        INSERT INTO {quoted(name)} VALUES ({quoted(name)}, 1)""")
    open_table(page, name)
    expect_cells(page, "Rows", [["1", name, "1"]])
    run_script(page, f"SELECT * FROM {quoted(name)}")
    for width in (320, 700, 1900):
        page.set_viewport_size({"width": width, "height": 700})
        for title in ("Query", "Import", "Server", "Tables"):
            turn_to(page, title)
            expect(page).to_have_title(f"{title} · Colonnade")
            assert page.evaluate(TOO_WIDE) == [], (width, title)
        open_table(page, name)
        expect_cells(page, "Rows", [["1", name, "1"]])
        assert page.evaluate(TOO_WIDE) == [], width


def test_the_theme_follows_the_system_until_it_is_switched(page):
    light, dark = "rgb(246, 246, 243)", "rgb(18, 21, 23)"
    body = page.locator("body")
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    press(page, "Switch between light and dark")
    page.reload()
    expect(body).to_have_css("background-color", light)
    press(page, "Switch between light and dark")
    expect(body).to_have_css("background-color", dark)


def test_the_keyboard_alone_reaches_a_row_and_a_schema(console, visit):
    console.sql("CREATE TABLE t (f); INSERT INTO t VALUES ('r', 'f', 'v')")
    page = visit(console)

    def tab_to(target, key="Tab"):
        expect(target).to_be_visible()
        for _ in range(20):
            page.keyboard.press(key)
            if target.evaluate("(it) => it === document.activeElement"):
                return
        raise AssertionError(f"{key} does not reach {target}")

    tab_to(page.get_by_role("navigation", name="Tables").get_by_role("link"))
    page.keyboard.press("Enter")
    row = page.get_by_role("button", name="r", exact=True)
    tab_to(row)
    page.keyboard.press("Enter")
    expect_cells(page, "Cells", [["v"]], "td:nth-child(2)")
    page.keyboard.press("Escape")
    expect(row).to_be_focused()
    tab_to(page.get_by_role("tab", name="Rows"), "Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="Definition")).to_be_visible()
