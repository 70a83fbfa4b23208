// The rows of a query: in a grid, as a chart, or as a file.

import { isOfCategory } from "./api.js";
import { chartView } from "./chart_view.js";
import { fill, h } from "./dom.js";
import { bytes, count, isNumeric } from "./format.js";
import { grid, shownValue } from "./grid.js";
import { Pager } from "./pager.js";
import { button, emptyState, errorNotice, icon, notice, openDrawer, tabs } from "./widgets.js";

/** @typedef {import("./result.js").Result} Result */

const PAGE_ROWS = 100;
/** A page of very many columns has fewer rows, so that it is as quick to show. */
const PAGE_VALUES = 5_000;

/**
 * @param {Result} result
 * @param {number} at
 */
function openRow({ columns, rows }, at) {
  const values = columns.map(({ name, type, at: place }) => [
    name,
    shownValue(rows[at]?.[place]),
    type,
  ]);
  const headings = ["Column", "Value", "Type"].map((name) => ({ name }));
  openDrawer(
    `Row ${count(at + 1)}`,
    h("div", { class: "panel wraps" }, grid("Values", headings, values)),
  );
}

/** @param {Result} result */
function rowsView(result) {
  const size = Math.min(PAGE_ROWS, Math.ceil(PAGE_VALUES / result.columns.length));
  const failure = h("div");
  /** @type {Pager<number>} */
  const pager = new Pager("Rows", async (start = 0) => {
    await result.load(start + size);
    const { columns, rows, isWhole, error } = result;
    const shown = rows.slice(start, start + size);
    const end = start + shown.length;
    const headings = columns.map(({ name, type }) => ({ name, type, isNumeric: isNumeric(type) }));
    const values = shown.map((row, at) => [
      count(start + at + 1),
      ...columns.map((it) => shownValue(row[it.at])),
    ]);
    const limit = `Only ${count(columns.length)} columns are shown. SELECT CELLS gives a row for each.`;
    const content = [
      result.lacksColumns && notice("warning", limit),
      grid("Result", [{ name: "#", isNumeric: true }, ...headings], values, (at) =>
        openRow(result, start + at),
      ),
      rows.length === 0 &&
        emptyState("table", "No rows", "The query has run, and no row meets its conditions."),
    ];
    showState();
    return {
      content,
      size: shown.length,
      next: end < rows.length || !(isWhole || error) ? end : null,
    };
  });
  /** Shows what is known of the whole result, which grows as more of it is read. */
  function showState() {
    const { rows, isWhole, error } = result;
    fill(pager.total, rows.length > 0 && ` of ${isWhole ? "" : "more than "}${count(rows.length)}`);
    if (!error || failure.hasChildNodes()) return;
    fill(
      failure,
      errorNotice(error, h("p", {}, `The rows after the first ${count(rows.length)} are missing.`)),
    );
  }
  pager.restart();
  result.readAhead().then(showState);
  const token = result.finished.at(-1)?.next_page;
  const more =
    token &&
    button(
      "Page token",
      () => openDrawer("The rows after LIMIT", h("pre", { class: "lines" }, `AFTER '${token}'`)),
      { class: "quiet" },
    );
  return h("div", { class: "panel" }, failure, pager.body, h("footer", {}, more, pager.controls));
}

/**
 * A button that runs the query again, and saves all of its rows. While it does, it cancels that.
 * @param {Result} result
 * @param {import("./session.js").Session} session
 * @param {HTMLElement} problems
 */
function csvButton(result, session, problems) {
  /** @type {AbortController | undefined} */
  let stopper;
  const label = h("span", {}, "CSV");
  async function download() {
    stopper = new AbortController();
    fill(problems);
    label.textContent = "Cancel";
    // A browser keeps large blobs on disk, so the page holds only one part at a time.
    const parts = [];
    let size = 0;
    try {
      for await (const event of session.job("csv", { statement: result.query }, stopper.signal)) {
        if (event.kind !== "bytes") continue;
        const binary = atob(event.base64);
        const part = new Uint8Array(binary.length);
        for (let at = 0; at < part.length; at++) part[at] = binary.charCodeAt(at);
        parts.push(new Blob([part]));
        size += part.length;
        label.textContent = `Cancel (${bytes(size)})`;
      }
      const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
      h("a", { href, download: "result.csv" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      if (!isOfCategory(error, "cancelled")) fill(problems, errorNotice(error));
    }
    stopper = undefined;
    label.textContent = "CSV";
  }
  const title = "Run the query again, and download all of its rows";
  return button([icon("download"), label], () => (stopper ? stopper.abort() : download()), {
    class: "quiet",
    title,
  });
}

/**
 * @param {Result} result
 * @param {import("./session.js").Session} session
 */
export function resultView(result, session) {
  const problems = h("div");
  const rows = rowsView(result);
  /** @type {HTMLElement | undefined} */
  let chart;
  const panels = { Rows: () => rows, Chart: () => (chart ??= chartView(result)) };
  return [problems, tabs(panels, csvButton(result, session, problems))];
}
