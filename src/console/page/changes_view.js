// A table's changes as they happen.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { counted, sqlName } from "./format.js";
import { grid, shownValue } from "./grid.js";
import { button, emptyState, errorNotice } from "./widgets.js";

/**
 * @typedef {{name: string, before?: string, after?: string}} ChangedColumn
 * @typedef {{kind: string, time: string, row: string, columns: ChangedColumn[],
 *   has_more: boolean}} Change
 */

const CHANGES_SHOWN = 100;
const PAUSE_MS = 200;

/** @param {Change} change */
function rowOf({ kind, time, row, columns, has_more }) {
  const values = columns.map(({ name, before, after }) =>
    h(
      "span",
      { class: "cell" },
      h("i", {}, name),
      before !== undefined && before !== after && h("del", {}, shownValue(before)),
      after !== undefined && shownValue(after),
    ),
  );
  return [
    h("time", { title: time }, time.slice("2026-01-31 ".length, "2026-01-31 12:00:00.000".length)),
    h("span", { class: `badge ${kind}` }, kind),
    row,
    [...values, has_more && h("span", { class: "absent" }, "and more")],
  ];
}

/**
 * Follows a table from now on, for as long as the element is in the document.
 * @param {import("./api.js").TableEntry} table
 * @param {(script: string) => void} openQuery
 */
export function changesView(table, openQuery) {
  const element = h("div", { class: "panel changes" });

  async function follow() {
    /** @type {import("./api.js").Schema} */
    const schema = await call("table", { table: table.id });
    if (schema.change_stream_seconds === 0) {
      const statement = `ALTER TABLE ${sqlName(schema.name)} SET CHANGE_STREAM 1 DAY;`;
      const advice = "With one, each write is recorded, and shows here as it commits.";
      const action = button("Write the statement", () => openQuery(statement));
      return fill(element, emptyState("pulse", "This table has no change stream", advice, action));
    }
    let { token } = await call("table/changes", { table: table.id });
    const body = h("div", { class: "panel" });
    fill(
      body,
      emptyState(
        "pulse",
        "Waiting for changes",
        "Each write to this table shows here as it commits.",
      ),
    );
    const status = h("span", { class: "live" }, "Live");
    let isPaused = false;
    const pause = button("Pause", () => {
      isPaused = !isPaused;
      pause.textContent = isPaused ? "Resume" : "Pause";
      status.classList.toggle("live", !isPaused);
    });
    fill(element, body, h("footer", {}, status, pause));

    /** @type {Change[]} */
    let latest = [];
    for (let total = 0; element.isConnected; ) {
      // The stream keeps what comes meanwhile, so waiting loses nothing.
      const page =
        !isPaused &&
        element.checkVisibility() &&
        (await call("table/changes", { table: table.id, after: token }));
      if (page && !isPaused) token = page.token;
      if (page && !isPaused && page.count > 0) {
        total += page.count;
        latest = [...page.changes.reverse(), ...latest].slice(0, CHANGES_SHOWN);
        const headings = ["Time", "Change", "Row", "Columns"].map((name) => ({ name }));
        fill(body, grid("Changes", headings, latest.map(rowOf)));
        status.textContent =
          counted(total, "change") +
          (total > latest.length ? `, the last ${latest.length} shown` : "");
      }
      // With a full page, more are waiting.
      if (!page || page.count < CHANGES_SHOWN)
        await new Promise((done) => setTimeout(done, PAUSE_MS));
    }
  }

  /** @type {() => unknown} */
  const start = () =>
    follow().catch((error) => fill(element, errorNotice(error, button("Try again", start))));
  start();
  return element;
}
