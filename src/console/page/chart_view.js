// A chart of a query's rows, and the choice of its columns.

import { Chart, MAX_SERIES } from "./chart.js";
import { fill, h } from "./dom.js";
import { count, isNumeric } from "./format.js";
import { emptyState, errorNotice, field, loader, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Column} Column
 * @typedef {import("./api.js").Row} Row
 * @typedef {import("./chart.js").Plot} Plot
 */

const MAX_ROWS = 10_000;
const MAX_BARS = 200;

const isTime = (/** @type {Column} */ { type }) => /^(DATE|TIMESTAMP)/.test(type);

/** @param {string | null | undefined} text */
const numberOf = (text) => (text?.trim() ? Number(text) : Number.NaN);

/**
 * Reads a time as UTC, in which the database shows it.
 * @param {string} text
 */
const timeOf = (text) =>
  Date.parse(
    text.length <= 10 ? text : `${text.slice(0, 26).replace(" ", "T").replace(/\+.*/, "")}Z`,
  );

/**
 * Whether a column can be drawn. An untyped one can if all of its values spell numbers.
 * @param {Column} column
 * @param {Row[]} rows
 */
function hasNumbers({ type, at }, rows) {
  if (type) return isNumeric(type);
  const values = rows.map((row) => row[at]).filter((it) => typeof it === "string");
  return values.length > 0 && values.every((it) => Number.isFinite(numberOf(it)));
}

/**
 * Returns the plot of some rows, and words for what it has to leave out.
 * @param {Row[]} rows
 * @param {{mark: Plot["mark"], x: Column, ys: Column[], split?: Column}} choice
 */
function plotOf(rows, { mark, x, ys, split }) {
  const scale =
    mark === "bar" ? "order" : isTime(x) ? "time" : hasNumbers(x, rows) ? "number" : "order";
  const positionOf = (/** @type {Row} */ row) =>
    scale === "time" ? timeOf(row[x.at] ?? "") : numberOf(row[x.at]);
  const drawn =
    scale === "order"
      ? rows
      : rows
          .filter((row) => Number.isFinite(positionOf(row)))
          .sort((a, b) => positionOf(a) - positionOf(b));

  /** @type {import("./chart.js").Place[]} */
  const places = [];
  /** @type {Map<string, number>} */
  const placeOfLabel = new Map();
  /** @type {Map<string, Required<import("./chart.js").Series>>} */
  const series = new Map();
  const omissions = new Set();
  for (const row of drawn) {
    const label = row[x.at] ?? "NULL";
    for (const y of ys) {
      const group = split && (row[split.at] ?? "NULL");
      const name = group === undefined ? y.name : ys.length > 1 ? `${group}: ${y.name}` : group;
      const it = series.get(name) ?? { name, values: [], texts: [] };
      if (!series.has(name) && series.size === MAX_SERIES) {
        omissions.add(`Only ${MAX_SERIES} series are drawn.`);
        continue;
      }
      series.set(name, it);
      // Series share a place, but a second value of one series gets a place of its own.
      let at = placeOfLabel.get(label);
      if (at === undefined || it.texts[at] !== undefined) {
        if (mark === "bar" && places.length === MAX_BARS) {
          omissions.add(`Only the first ${MAX_BARS} bars are drawn.`);
          continue;
        }
        at = places.push({ x: scale === "order" ? places.length : positionOf(row), label }) - 1;
        placeOfLabel.set(label, at);
      }
      it.values[at] = numberOf(row[y.at]);
      it.texts[at] = row[y.at] ?? "NULL";
    }
  }
  /** @type {Plot} */
  const plot = { mark, scale, places, series: [...series.values()], bridgesGaps: Boolean(split) };
  return { plot, omissions: [...omissions] };
}

/** @param {import("./result.js").Result} result */
function chartWithChoices({ columns, rows: all, isWhole }) {
  const rows = all.slice(0, MAX_ROWS);
  const numeric = columns.filter((column) => hasNumbers(column, rows));
  const [first] = columns;
  if (!first || numeric.length === 0 || rows.length === 0) {
    const advice =
      "Select a column of labels or times, and one of numbers, as in SELECT city, COUNT(*) … GROUP BY city.";
    return emptyState("chart", "There are no numbers to draw", advice);
  }

  // Times beside labels are most often the readings of several sources.
  const time = columns.find(isTime);
  const labels = columns.find((it) => !isTime(it) && !numeric.includes(it));
  const firstX = time ?? labels ?? first;
  const sources = new Set(rows.map((row) => labels && row[labels.at]));
  const firstSplit = time && sources.size <= MAX_SERIES ? labels : undefined;
  const firstY = numeric.find((it) => it !== firstX) ?? numeric[0];

  /** @type {[string, string][]} */
  const names = columns.map(({ name }, at) => [String(at), name]);
  const mark = select([
    ["line", "Line"],
    ["bar", "Bar"],
  ]);
  const x = select(names);
  const split = select([["-1", "Nothing"], ...names]);
  mark.value = firstX === labels ? "bar" : "line";
  x.value = String(columns.indexOf(firstX));
  split.value = String(firstSplit ? columns.indexOf(firstSplit) : -1);
  const boxes = numeric.map((column) => ({
    column,
    box: h("input", { type: "checkbox", checked: column === firstY }),
  }));

  const chart = new Chart("Chart");
  const note = h("p", { class: "hint" });
  function draw() {
    const ys = boxes.filter(({ box }) => box.checked).map(({ column }) => column);
    const { plot, omissions } = plotOf(rows, {
      mark: mark.value === "bar" ? "bar" : "line",
      x: columns[Number(x.value)] ?? firstX,
      ys,
      split: columns[Number(split.value)],
    });
    if (!isWhole || all.length > MAX_ROWS)
      omissions.unshift(`These are the first ${count(rows.length)} rows.`);
    if (omissions.length > 0) omissions.push("GROUP BY or WHERE makes a result smaller.");
    fill(note, ys.length > 0 ? omissions.join(" ") : "Tick a column under Values.");
    chart.show(plot);
  }
  const values = h(
    "fieldset",
    { class: "field" },
    h("legend", {}, "Values"),
    h(
      "div",
      { class: "checks" },
      boxes.map(({ column, box }) => h("label", {}, box, h("span", {}, column.name))),
    ),
  );
  const controls = [field("Draw", mark), field("Across", x), field("Split by", split), values];
  draw();
  return [h("div", { class: "controls", onchange: draw }, controls), chart.element, note];
}

/** @param {import("./result.js").Result} result */
export function chartView(result) {
  const element = h("div", { class: "panel charted" });
  loader(element)(async () => {
    await result.readAhead();
    return [Boolean(result.error) && errorNotice(result.error), chartWithChoices(result)].flat();
  });
  return element;
}
