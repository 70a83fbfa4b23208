// One table: its rows in pages, its schema, and its changes.

import { call } from "./api.js";
import { changesView } from "./changes_view.js";
import { h } from "./dom.js";
import { bytes, count, counted, duration, isNumeric, roughly, sqlName } from "./format.js";
import { grid, shownValue } from "./grid.js";
import { Pager } from "./pager.js";
import { openRow } from "./row_drawer.js";
import { button, emptyState, icon, tabs } from "./widgets.js";

/**
 * @typedef {import("./api.js").TableEntry} TableEntry
 * @typedef {import("./api.js").Schema} Schema
 * @typedef {{family: string, qualifier: string, value: string}} Cell
 * @typedef {{rows: {id: string, key: string, cells: Cell[]}[], next: string | null}} RowPage
 */

/** The console sends one more of each family, which tells that there are more. */
const CELLS_SHOWN = 3;

/**
 * Shows the first cells that a row has of one family.
 * @param {Cell[]} cells
 * @param {Schema} schema
 */
function familyValue(cells, schema) {
  if (cells.length === 0) return schema.is_typed && shownValue(null);
  const shown = cells
    .slice(0, CELLS_SHOWN)
    .map(({ qualifier, value }) =>
      qualifier
        ? h("span", { class: "cell" }, h("i", {}, qualifier), shownValue(value))
        : shownValue(value),
    );
  return cells.length > CELLS_SHOWN
    ? [...shown, h("span", { class: "absent" }, "and more")]
    : shown;
}

/**
 * Returns the id that the console would give a typed key.
 * @param {string} key
 */
function idOf(key) {
  const binary = Array.from(new TextEncoder().encode(key), (byte) => String.fromCharCode(byte));
  return btoa(binary.join("")).replaceAll("+", "-").replaceAll("/", "_");
}

/** @param {boolean} hasStart Whether the user has given a key to start at. */
function noRows(hasStart) {
  return hasStart
    ? emptyState(
        "table",
        "No row has that key or a later one",
        "Clear the key to start at the first row.",
      )
    : emptyState(
        "table",
        "This table is empty",
        "Import a file into it, or INSERT rows on the page Query.",
      );
}

/**
 * @param {TableEntry} table
 * @param {Schema} schema
 */
function rowsView(table, schema) {
  const families = schema.columns.filter(({ name }) => !(schema.is_typed && name === "_key"));
  const headings = [
    schema.is_typed ? { name: "#", isNumeric: true } : { name: "row", type: "KEY" },
    ...families.map(({ name, type, key_position, is_counter }) => ({
      name,
      type: is_counter ? "COUNTER" : key_position ? `${type} · KEY` : type || "FAMILY",
      isNumeric: is_counter || isNumeric(type),
    })),
  ];
  /** @type {Pager<string>} */
  const pager = new Pager("Rows", async (start, skipped) => {
    /** @type {RowPage} */
    const { rows, next } = await call("table/rows", { table: table.id, start });
    const values = rows.map(({ key, cells }, at) => [
      schema.is_typed ? count(skipped + at + 1) : key,
      ...families.map(({ name }) =>
        familyValue(
          cells.filter(({ family }) => family === name),
          schema,
        ),
      ),
    ]);
    const open = (/** @type {number} */ at) => rows[at] && openRow(table, schema, rows[at]);
    const content = rows.length > 0 ? grid("Rows", headings, values, open) : noRows(Boolean(start));
    return { content, size: rows.length, next };
  });

  const keyNames = schema.columns
    .filter(({ key_position }) => key_position)
    .sort((a, b) => a.key_position - b.key_position)
    .map(({ name }) => name);
  const key = h("input", {
    type: "search",
    "aria-label": "Start at key",
    placeholder: `Start at ${keyNames.join("|") || "key"}`,
  });
  key.addEventListener("change", () => pager.restart(key.value ? idOf(key.value) : undefined));
  pager.restart();
  return h("div", { class: "panel" }, pager.body, h("footer", {}, key, pager.controls));
}

/**
 * Returns the rules of a column, in words.
 * @param {import("./api.js").Family} column
 * @param {Schema} schema
 */
function rulesOf(column, schema) {
  const versions = column.max_versions
    ? counted(column.max_versions, "version")
    : !column.has_gc_rules && "all versions";
  return [
    column.key_position > 0 && `key ${column.key_position}`,
    column.not_null && !column.key_position && "not null",
    column.is_counter && "counter",
    !schema.is_typed && !column.is_counter && versions,
    column.is_aggregate && "aggregate",
    column.has_gc_rules && "keeps versions as defined below",
    column.ttl_seconds > 0 && `expires after ${duration(column.ttl_seconds)}`,
    !["", "default"].includes(column.group) && `group ${column.group}`,
  ].map((rule) => rule && h("span", { class: "badge" }, rule));
}

/** @param {Schema} schema */
function schemaView(schema) {
  const noun = schema.is_typed ? "Column" : "Family";
  const columns = schema.columns.map((it) => [
    it.name,
    it.type || "any bytes",
    rulesOf(it, schema),
  ]);
  const indexes = [
    ...schema.indexes.map(({ name, definition }) => [name, definition]),
    ...schema.columns.filter((it) => it.has_value_index).map((it) => [it.name, "Its values"]),
    ...schema.columns
      .filter((it) => it.has_qualifier_index)
      .map((it) => [it.name, "Its qualifiers"]),
  ];
  return h(
    "div",
    { class: "stack scrolls" },
    grid("Columns", [{ name: noun }, { name: "Type" }, { name: "Rules" }], columns),
    h("h2", {}, "Indexes"),
    indexes.length > 0
      ? h(
          "div",
          { class: "wraps" },
          grid("Indexes", [{ name: "Index" }, { name: "Definition" }], indexes),
        )
      : h("p", { class: "hint" }, "It has none. CREATE INDEX adds one, while writes go on."),
    h("h2", {}, "Definition"),
    h("pre", { class: "code" }, schema.definition),
  );
}

/**
 * @param {TableEntry} table
 * @param {(script: string) => void} openQuery
 */
export async function tableView(table, openQuery) {
  /** @type {Schema} */
  const schema = await call("table", { table: table.id });
  const facts = [
    schema.is_typed ? "Typed table" : "Table of families",
    `about ${roughly(table.estimated_rows)} row${table.estimated_rows === 1 ? "" : "s"}`,
    bytes(table.bytes),
  ];
  const query = () => openQuery(`SELECT * FROM ${sqlName(schema.name)} LIMIT 100;`);
  const title = h("div", {}, h("h1", {}, table.path.slice(1)), h("p", {}, facts.join(" · ")));
  const panels = tabs({
    Rows: () => rowsView(table, schema),
    Schema: () => schemaView(schema),
    Changes: () => changesView(table, openQuery),
  });
  return [
    h("header", { class: "title" }, title, button([icon("query"), "Query this table"], query)),
    h("div", { class: "card grows" }, panels),
  ];
}
