// One row of a table, with every qualifier and version. It is read a page at a time, so it may be
// of any width.

import { call } from "./api.js";
import { h } from "./dom.js";
import { bytes } from "./format.js";
import { grid, shownValue } from "./grid.js";
import { Pager } from "./pager.js";
import { emptyState, field, openDrawer, select } from "./widgets.js";

/**
 * @typedef {{family: string, qualifier: string, time: string, value: string, bytes: number}} Version
 */

/** @param {Version[]} versions */
function versionsGrid(versions) {
  const rows = versions.map(({ family, qualifier, time, value, bytes: size }, at) => {
    const previous = versions[at - 1];
    const isRepeat = previous?.family === family && previous.qualifier === qualifier;
    const name = qualifier ? `${family}:${qualifier}` : family;
    return [
      h("span", { class: isRepeat && "absent" }, isRepeat ? "another version" : name),
      [shownValue(value), size > 1024 && h("span", { class: "badge" }, bytes(size))],
      h("time", { title: time }, time.slice(0, "2026-01-31 12:00:00.000".length)),
    ];
  });
  return grid("Cells", [{ name: "Column" }, { name: "Value" }, { name: "Timestamp" }], rows);
}

/**
 * @param {import("./api.js").TableEntry} table
 * @param {import("./api.js").Schema} schema
 * @param {{id: string, key: string}} row
 */
export function openRow(table, schema, row) {
  /** @type {Pager<string>} */
  const pager = new Pager("Cells", async (start) => {
    const slice = family.value ? { family: family.value, prefix: prefix.value } : {};
    /** @type {{cells: Version[], next: string | null}} */
    const { cells, next } = await call("table/cells", {
      table: table.id,
      row: row.id,
      start,
      ...slice,
    });
    const advice = family.value
      ? "Choose another family, or a shorter prefix."
      : "The row has been deleted.";
    const content =
      cells.length > 0
        ? versionsGrid(cells)
        : emptyState("table", "There are no such cells", advice);
    return { content, size: cells.length, next };
  });
  pager.body.classList.add("wraps");

  function restart() {
    prefix.disabled = !family.value;
    prefix.placeholder = family.value ? "" : "Choose a family first";
    pager.restart();
  }
  /** @type {[string, string][]} */
  const names = schema.columns.map(({ name }) => [name, name]);
  const family = select([["", "All families"], ...names], { onchange: restart });
  const prefix = h("input", { type: "search", oninput: restart });
  const filters = [field("Family", family), field("Qualifier starts with", prefix)];
  openDrawer(
    ["Row ", h("code", {}, row.key)],
    !schema.is_typed && h("div", { class: "controls" }, filters),
    pager.body,
    h("footer", {}, pager.controls),
  );
  restart();
}
