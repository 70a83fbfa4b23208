// The page Server: its load over time, its running queries, and the changes of a table.

import { latency } from "./activity.js";
import { call, isOfCategory } from "./api.js";
import { changesView } from "./changes_view.js";
import { Chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { bytes, count, counted, duration, roughly, sentence } from "./format.js";
import { grid } from "./grid.js";
import { button, errorNotice, notice, select } from "./widgets.js";

/**
 * @typedef {import("./activity.js").Activity} Activity
 * @typedef {import("./activity.js").Sample} Sample
 * Each series takes its value from a sample and the one before. The first is also given in figures.
 * @typedef {{title: string, format: (value: number) => string,
 *   series: Record<string, (before: Sample, after: Sample) => number>}} Measure
 */

const rate =
  (/** @type {"calls" | "failures"} */ total) =>
  (/** @type {Sample} */ before, /** @type {Sample} */ after) =>
    (1000 * (after[total] - before[total])) / (after.time - before.time);
const gauge =
  (/** @type {string} */ name) => (/** @type {Sample} */ _, /** @type {Sample} */ after) =>
    after.gauges.get(name) ?? Number.NaN;

/** @type {Measure[]} */
const MEASURES = [
  {
    title: "Calls a second",
    format: roughly,
    series: { All: rate("calls"), Failed: rate("failures") },
  },
  {
    title: "Latency",
    format: duration,
    series: {
      Median: (a, b) => latency(a, b, 0.5),
      "99th percentile": (a, b) => latency(a, b, 0.99),
    },
  },
  { title: "Memory", format: bytes, series: { "Caches and buffers": gauge("memory_used_bytes") } },
  { title: "Disk", format: bytes, series: { Data: gauge("disk_bytes") } },
];

/** @param {Measure} measure */
function measureCard({ title, format, series }) {
  const chart = new Chart(title);
  const figure = h("b", {}, "–");
  const element = h(
    "div",
    { class: "card measure" },
    h("header", {}, h("h2", {}, title), figure),
    chart.element,
  );
  /** @param {Sample[]} samples */
  function update(samples) {
    const later = samples.slice(1);
    const lines = Object.entries(series).map(([name, valueAt]) => ({
      name,
      values: later.map((sample, at) => valueAt(samples[at] ?? sample, sample)),
    }));
    // A chart shows UTC, so the times are moved to read as local ones.
    const local = (/** @type {number} */ time) => time - new Date().getTimezoneOffset() * 60_000;
    const places = later.map(({ time }) => ({
      x: local(time),
      label: new Date(time).toLocaleTimeString(),
    }));
    const now = places.at(-1)?.x ?? local(Date.now());
    const values = lines[0]?.values ?? [];
    const unit = format === bytes ? 1024 ** Math.floor(Math.log2(Math.max(1, ...values)) / 10) : 1;
    chart.show({
      mark: "line",
      scale: "time",
      places,
      series: lines,
      range: [Math.min(places[0]?.x ?? now, now - 60_000), now],
      fromZero: true,
      style: { format, unit },
    });
    const last = values.at(-1) ?? Number.NaN;
    figure.textContent = Number.isFinite(last) ? format(last) : "–";
  }
  return { element, update };
}

/** @param {Activity} activity */
function queriesCard(activity) {
  const body = h("div", { class: "panel" });
  const problems = h("div");
  /** The elements of each listed query stay, so that a new sample takes no button from under the user. */
  let listed = /** @type {Map<number, {age: HTMLElement, rows: HTMLElement}> | undefined} */ (
    undefined
  );

  /** @param {number} query */
  async function kill(query) {
    fill(problems);
    // One that is not found has ended by itself.
    await call("activity/kill", { query }).catch(
      (error) => isOfCategory(error, "not_found") || fill(problems, errorNotice(error)),
    );
    activity.refresh();
  }

  /** @param {import("./activity.js").Query[]} queries */
  function list(queries) {
    const focused = body.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const hasOwners = queries.some(({ owner }) => owner);
    listed = new Map();
    const rows = queries.map(({ id, text, owner }) => {
      const figures = { age: h("span"), rows: h("span") };
      listed?.set(id, figures);
      const killer = button("Kill", () => kill(id), {
        class: "danger small",
        "aria-label": `Kill query ${id}`,
      });
      if (killer.ariaLabel === focused) queueMicrotask(() => killer.focus());
      return [
        killer,
        String(id),
        figures.age,
        figures.rows,
        ...(hasOwners ? [owner] : []),
        h("code", { title: text }, text),
      ];
    });
    const numbers = ["Id", "Running for", "Rows"].map((name) => ({ name, isNumeric: true }));
    const headings = [
      { name: h("span", { class: "unseen" }, "Action") },
      ...numbers,
      ...(hasOwners ? [{ name: "Owner" }] : []),
      { name: "Statement" },
    ];
    const idle = h(
      "p",
      { class: "hint" },
      "Nothing is running. A query is listed here for as long as it runs, and can be killed.",
    );
    fill(body, rows.length > 0 ? grid("Running queries", headings, rows) : idle);
  }

  /** @param {import("./activity.js").Query[]} queries */
  function update(queries) {
    if (listed?.size !== queries.length || queries.some(({ id }) => !listed?.has(id)))
      list(queries);
    for (const { id, seconds, rows } of queries) {
      listed?.get(id)?.age.replaceChildren(duration(seconds));
      listed?.get(id)?.rows.replaceChildren(count(rows));
    }
  }
  const header = h("header", {}, h("h2", {}, "Running queries"));
  return { element: h("div", { class: "card listing" }, header, problems, body), update };
}

/** @param {(script: string) => void} openQuery */
function changesCard(openQuery) {
  /** @type {import("./api.js").TableEntry[]} */
  let tables = [];
  const body = h("div", { class: "panel" });
  const menu = select([], { "aria-label": "Table to follow", onchange: follow });
  function follow() {
    const table = tables.find(({ id }) => id === menu.value);
    const advice = "Choose a table, to see its writes as they commit.";
    fill(body, table ? changesView(table, openQuery) : h("p", { class: "hint" }, advice));
  }
  async function update() {
    try {
      ({ tables } = await call("tables"));
    } catch (error) {
      return fill(body, errorNotice(error));
    }
    const chosen = tables.some(({ id }) => id === menu.value) ? menu.value : "";
    const options = tables.map(({ id, path }) => h("option", { value: id }, path.slice(1)));
    fill(menu, h("option", { value: "" }, "Choose a table"), options);
    menu.value = chosen;
    if (!body.querySelector("footer")) follow(); // Unless it is following one.
  }
  return {
    element: h(
      "div",
      { class: "card listing" },
      h("header", {}, h("h2", {}, "Changes"), menu),
      body,
    ),
    update,
  };
}

/**
 * @param {Activity} activity
 * @param {string} version
 * @param {(script: string) => void} openQuery
 * @returns {import("./main.js").Page}
 */
export function serverPage(activity, version, openQuery) {
  const facts = h("p");
  const problems = h("div", { class: "stack" });
  const cards = MEASURES.map(measureCard);
  const measures = h(
    "div",
    { class: "measures" },
    cards.map(({ element }) => element),
  );
  const queries = queriesCard(activity);
  const changes = changesCard(openQuery);
  const title = h("header", { class: "title" }, h("div", {}, h("h1", {}, "Server"), facts));
  const element = h(
    "section",
    { class: "document" },
    title,
    problems,
    measures,
    queries.element,
    changes.element,
  );
  let shownProblems = "";

  function draw() {
    const { latest, error, samples } = activity;
    if (element.hidden) return;
    const now = (/** @type {string} */ name) => samples.at(-1)?.gauges.get(name) ?? 0;
    const load = [
      `Up for ${duration(Math.round(now("uptime_seconds")))}`,
      latest?.has_server
        ? counted(now("connections"), "connection")
        : "only this console's calls are counted",
      counted(now("snapshots"), "open snapshot"),
      `${bytes(now("memory_budget_bytes"))} of memory allowed`,
    ];
    facts.textContent = [`Console ${version}`, ...(samples.length > 0 ? load : [])].join(" · ");
    measures.hidden = latest?.metrics === null;

    const notices = [
      Boolean(error) && errorNotice(error),
      latest?.health.text &&
        notice(latest.health.level > 1 ? "error" : "warning", sentence(latest.health.text)),
      measures.hidden &&
        notice(
          "info",
          'Rates, memory and disk need the admin grant on "/". This identity sees only its own queries.',
        ),
    ];
    // A screen reader would announce a notice again each time that it is replaced.
    const text = notices.map((it) => (it ? it.textContent : "")).join();
    if (text !== shownProblems) fill(problems, notices);
    shownProblems = text;
    for (const card of cards) card.update(samples);
    queries.update(latest?.queries ?? []);
  }
  activity.isWatched = () => !element.hidden && !document.hidden;
  activity.addEventListener("sample", draw);
  return {
    element,
    show() {
      draw();
      activity.refresh();
      changes.update();
    },
  };
}
