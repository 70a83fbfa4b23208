// The page Tables: the tree, and beside it a list of all tables or one of them.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { bytes, counted, roughly } from "./format.js";
import { grid } from "./grid.js";
import { tableView } from "./table_view.js";
import { button, emptyState, icon, iconButton, loader } from "./widgets.js";

/**
 * @typedef {import("./api.js").Tree} Tree
 * @typedef {import("./api.js").TableEntry} TableEntry
 */

const EXAMPLE = `CREATE TABLE readings (device TEXT, at TIMESTAMP, temp DOUBLE,
  PRIMARY KEY (device, at)) CHANGE_STREAM 1 DAY;
INSERT INTO readings VALUES
  ('roof', '2026-01-05 08:00', -2), ('roof', '2026-01-05 12:00', 3.5),
  ('roof', '2026-01-05 16:00', 1);
SELECT at, temp FROM readings;`;

/**
 * Returns the address of a table's page.
 * @param {string} path
 */
export const tableLink = (path) => `#tables${path.split("/").map(encodeURIComponent).join("/")}`;

const parentOf = (/** @type {string} */ path) => path.slice(0, path.lastIndexOf("/"));
const nameOf = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * Returns the lists of the tree, with the tables whose paths hold `filter`.
 * @param {Tree} tree
 * @param {string} filter
 * @param {TableEntry | undefined} chosen
 */
function treeList({ namespaces, tables }, filter, chosen) {
  const root = h("ul");
  const lists = new Map([["", root]]);
  /** @type {(path: string) => HTMLElement} */
  const listOf = (path) => {
    const known = lists.get(path);
    if (known) return known;
    const list = h("ul");
    const summary = h("summary", {}, icon("folder"), h("span", {}, nameOf(path)));
    listOf(parentOf(path)).append(h("li", {}, h("details", { open: true }, summary, list)));
    lists.set(path, list);
    return list;
  };
  for (const table of tables) {
    if (!table.path.toLowerCase().includes(filter.toLowerCase())) continue;
    const link = h(
      "a",
      {
        href: tableLink(table.path),
        "aria-current": table === chosen && "page",
        title: table.path,
      },
      icon("table"),
      h("span", {}, nameOf(table.path)),
      h("small", {}, roughly(table.estimated_rows)),
    );
    listOf(parentOf(table.path)).append(h("li", {}, link));
  }
  // Every database has /sys and /tmp, which are of interest only with something in them.
  for (const path of filter ? [] : namespaces) if (path !== "/sys" && path !== "/tmp") listOf(path);
  if (root.hasChildNodes()) return root;
  return h("p", { class: "hint" }, filter ? "No table has that in its name." : "No tables yet.");
}

/** @param {TableEntry[]} tables */
function overview(tables) {
  const size = tables.reduce((sum, table) => sum + table.bytes, 0);
  const summary = h("p", {}, `${counted(tables.length, "table")} · ${bytes(size)}`);
  const headings = [
    { name: "Table" },
    { name: "Estimated rows", isNumeric: true },
    { name: "Size", isNumeric: true },
  ];
  const rows = tables.map((table) => [
    h("a", { href: tableLink(table.path) }, table.path.slice(1)),
    roughly(table.estimated_rows),
    bytes(table.bytes),
  ]);
  return [
    h("header", { class: "title" }, h("div", {}, h("h1", {}, "Tables"), summary)),
    h("div", { class: "card fit" }, grid("Tables", headings, rows)),
  ];
}

/**
 * @param {(script: string) => void} openQuery
 * @returns {import("./main.js").Page}
 */
export function tablesPage(openQuery) {
  /** @type {Tree} */
  let tree = { namespaces: [], tables: [] };
  let path = "";
  const chosen = () => tree.tables.find((table) => tableLink(table.path) === `#tables${path}`);

  const list = h("nav", { class: "tree", "aria-label": "Tables" });
  const filter = h("input", {
    type: "search",
    placeholder: "Filter tables",
    "aria-label": "Filter tables",
  });
  function drawTree() {
    const hadFocus = list.contains(document.activeElement);
    fill(list, treeList(tree, filter.value, chosen()));
    if (hadFocus) list.querySelector(/** @type {"a"} */ ("a[aria-current]"))?.focus();
  }
  filter.addEventListener("input", drawTree);

  const content = h("div", { class: "content" });
  const load = loader(content);
  const refresh = () =>
    load(async () => {
      tree = await call("tables");
      tree.tables.sort((a, b) => a.path.localeCompare(b.path));
      drawTree();
      const table = chosen();
      if (table) return tableView(table, openQuery);
      if (path.length > 1) {
        const all = h("a", { class: "button", href: "#tables" }, "See all tables");
        return emptyState(
          "table",
          "There is no such table",
          "It may have been dropped or renamed.",
          all,
        );
      }
      if (tree.tables.length > 0) return overview(tree.tables);
      return emptyState(
        "table",
        "There are no tables yet",
        "Import a CSV or JSON Lines file, or create a table with SQL.",
        h("a", { class: "button primary", href: "#import" }, "Import a file"),
        button("Start from an example", () => openQuery(EXAMPLE)),
      );
    });

  const tools = h("div", { class: "row" }, filter, iconButton("refresh", "Refresh", refresh));
  return {
    element: h("section", { class: "tables" }, h("aside", {}, tools, list), content),
    show(wanted) {
      path = wanted;
      refresh();
    },
  };
}
