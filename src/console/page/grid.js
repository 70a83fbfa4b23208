import { h } from "./dom.js";
import { button } from "./widgets.js";

/**
 * @typedef {import("./dom.js").Child} Child
 * @typedef {{name: Child, type?: string, isNumeric?: boolean}} Heading
 */

/**
 * Shows a stored value, so that NULL and the empty text look like no other.
 * @param {string | null | undefined} value
 * @returns {Child}
 */
export function shownValue(value) {
  return value || h("span", { class: "absent" }, value === "" ? "empty" : "NULL");
}

/**
 * A table that scrolls beneath its headings.
 * @param {string} label
 * @param {Heading[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {(row: number) => unknown} [open] If it is given, a row's first cell is a button for it.
 */
export function grid(label, headings, rows, open) {
  const classOf = (/** @type {number} */ at) => (headings[at]?.isNumeric ? "number" : undefined);
  const head = headings.map(({ name, type }, at) =>
    h("th", { scope: "col", class: classOf(at) }, name, type && h("small", {}, type)),
  );
  const body = rows.map((cells, row) => {
    // The click of the button reaches the row. That which ends a selection of text opens nothing.
    const onclick = open && (() => (getSelection()?.isCollapsed ?? true) && open(row));
    const contents = cells.map((cell, at) =>
      open && at === 0 ? button(cell, () => getSelection()?.empty(), { class: "link" }) : cell,
    );
    const shown = contents.map((it, at) => h("td", { class: classOf(at) }, h("div", {}, it)));
    return h("tr", { onclick, class: open && "opens" }, shown);
  });
  const table = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  return h("div", { class: "grid", role: "region", "aria-label": label, tabindex: 0 }, table);
}
