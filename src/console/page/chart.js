// Draws lines or bars in SVG, at the size of their element.

import { fill, h, svg } from "./dom.js";
import { numberTicks, timeTicks } from "./scales.js";

/**
 * A place on the horizontal axis. Without an `x` scale, places stand evenly in their order.
 * @typedef {{x: number, label: string}} Place
 * A series has a value for each place, or NaN. `texts` are the values as they are stored.
 * @typedef {{name: string, values: number[], texts?: string[]}} Series
 * @typedef {object} Plot
 * @property {"line" | "bar"} mark
 * @property {"time" | "number" | "order"} scale
 * @property {Place[]} places In ascending order of `x`.
 * @property {Series[]} series
 * @property {[number, number]} [range] Of `x`, if that is not just what the places need.
 * @property {boolean} [fromZero]
 * @property {boolean} [bridgesGaps] Whether a line goes on across places without a value.
 * @property {{format?: (value: number) => string, unit?: number}} [style] Of the values.
 */

export const MAX_SERIES = 8;
const MARGIN = { top: 10, right: 14, bottom: 26 };
/** About how wide a character of a label is, in pixels. */
const CHARACTER = 7;
/** A line with up to so many points shows each of them. */
const MAX_DOTS = 60;

/**
 * Returns how far into a range a value is, from 0 to 1. The halves keep the differences finite.
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
const shareOf = (value, low, high) =>
  high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;

/**
 * Returns the labels beneath a plot, as many as its width allows.
 * @param {Plot} plot
 * @param {[number, number]} range
 * @param {number} width
 */
function horizontalTicks({ scale, places }, [low, high], width) {
  const wanted = Math.max(2, width / 110);
  if (scale === "time") return timeTicks(low, high, wanted);
  if (scale === "number")
    return numberTicks(low, high, wanted).filter(({ at }) => at >= low && at <= high);
  const longest = places.reduce((most, { label }) => Math.max(most, label.length), 1);
  const every = Math.ceil((places.length * (Math.min(longest, 10) + 1) * CHARACTER) / width);
  const room = Math.max(10, Math.floor((width * every) / places.length / CHARACTER) - 1);
  return places
    .filter((_, at) => at % every === 0)
    .map(({ x, label }) => ({
      at: x,
      label: label.length > room ? `${label.slice(0, room - 1)}…` : label,
    }));
}

/**
 * @param {Plot} plot
 * @param {Series} series
 * @param {(x: number) => number} toX
 * @param {(y: number) => number} toY
 */
function line({ places, bridgesGaps }, { values }, toX, toY) {
  let path = "";
  let isDown = false;
  const points = [];
  for (const [at, { x }] of places.entries()) {
    const value = values[at] ?? Number.NaN;
    if (!Number.isFinite(value)) {
      isDown &&= Boolean(bridgesGaps);
      continue;
    }
    const point = { cx: toX(x).toFixed(1), cy: toY(value).toFixed(1) };
    // The round end of a stroke without length shows a point that stands alone.
    path += isDown ? `L${point.cx} ${point.cy}` : `M${point.cx} ${point.cy}h0`;
    isDown = true;
    points.push(point);
  }
  const dots =
    points.length <= MAX_DOTS ? points.map((point) => svg("circle", { ...point, r: 2.5 })) : [];
  return [svg("path", { d: path }), ...dots];
}

export class Chart {
  /** @type {Plot | undefined} */
  #plot;
  #canvas = h("div", { class: "canvas" });
  #legend = h("div", { class: "legend" });
  #tip = h("div", { class: "tip", role: "status", hidden: true });
  #rule = svg("line", { class: "rule", y1: MARGIN.top, visibility: "hidden" });
  /** Where each place is, in pixels. @type {number[]} */
  #positions = [];
  #pointed = -1;

  /** @param {string} label */
  constructor(label) {
    const attributes = { class: "chart", role: "group", "aria-label": label, tabindex: 0 };
    this.element = h("div", attributes, this.#canvas, this.#legend, this.#tip);
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#canvas.addEventListener("pointermove", ({ clientX }) => {
      const x = clientX - this.#canvas.getBoundingClientRect().left;
      const distances = this.#positions.map((position) => Math.abs(position - x));
      this.#point(distances.indexOf(Math.min(...distances)));
    });
    for (const type of ["pointerleave", "blur"])
      this.element.addEventListener(type, () => this.#point(-1));
    this.element.addEventListener("keydown", ({ key }) => {
      const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
      if (step)
        this.#point(Math.max(0, Math.min(this.#pointed + step, this.#positions.length - 1)));
    });
  }

  /** @param {Plot} plot */
  show(plot) {
    this.#plot = plot;
    fill(
      this.#legend,
      plot.series.map(({ name }, at) => h("span", { class: `series-${at}` }, name)),
    );
    this.#draw();
  }

  #draw() {
    const plot = this.#plot;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!plot || width === 0) return;
    const { mark, scale, places, series } = plot;

    const values = series.flatMap((it) => it.values).filter(Number.isFinite);
    if (plot.fromZero || mark === "bar" || values.length === 0) values.push(0);
    const [least, most] = [
      values.reduce((a, b) => Math.min(a, b)),
      values.reduce((a, b) => Math.max(a, b)),
    ];
    const levels = numberTicks(least, most, Math.max(2, height / 60), plot.style);
    const [floor, ceiling] = [levels[0]?.at ?? 0, levels.at(-1)?.at ?? 1];
    const left = 14 + CHARACTER * Math.max(...levels.map(({ label }) => label.length));
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const toY = (/** @type {number} */ y) =>
      bottom - shareOf(y, floor, ceiling) * (bottom - MARGIN.top);

    const pad = scale === "order" ? 0.5 : 0;
    const [low, high] = plot.range ?? [(places[0]?.x ?? 0) - pad, (places.at(-1)?.x ?? 0) + pad];
    const toX = (/** @type {number} */ x) => left + shareOf(x, low, high) * (right - left);
    this.#positions = places.map(({ x }) => toX(x));

    const barWidth = Math.min(56, (0.78 * (right - left)) / places.length / series.length);
    const bars = (/** @type {Series} */ it, /** @type {number} */ rank) =>
      it.values.map((value, at) => {
        const x = (this.#positions[at] ?? 0) + (rank - series.length / 2) * barWidth;
        const [y, size] = [Math.min(toY(value), toY(0)), Math.abs(toY(value) - toY(0))];
        return (
          Number.isFinite(value) &&
          svg("rect", { x, y, width: barWidth * 0.94, height: size, rx: 2 })
        );
      });
    const marks = series.map((it, rank) =>
      svg(
        "g",
        { class: `series-${rank}` },
        mark === "bar" ? bars(it, rank) : line(plot, it, toX, toY),
      ),
    );
    const vertical = levels.flatMap(({ at, label }) => [
      svg("line", { x1: left, x2: right, y1: toY(at), y2: toY(at) }),
      svg("text", { x: left - 8, y: toY(at) + 4, "text-anchor": "end" }, label),
    ]);
    const horizontal = horizontalTicks(plot, [low, high], right - left).map(({ at, label }) => {
      const half = (label.length * CHARACTER) / 2;
      const x = Math.max(half, Math.min(toX(at), width - half));
      return svg("text", { x, y: height - 6, "text-anchor": "middle" }, label);
    });
    this.#rule.setAttribute("y2", String(bottom));
    fill(
      this.#canvas,
      svg(
        "svg",
        { width, height },
        svg("g", { class: "axes" }, vertical, horizontal),
        this.#rule,
        marks,
      ),
    );
    this.#point(this.#pointed);
  }

  /** @param {number} at The place whose values are spelled out, or -1 for none. */
  #point(at) {
    const [place, x] = [this.#plot?.places[at], this.#positions[at] ?? 0];
    this.#pointed = at;
    this.#tip.hidden = !place;
    this.#rule.setAttribute("visibility", place ? "visible" : "hidden");
    if (!place || !this.#plot) return;
    const { series, style } = this.#plot;
    const lines = series.map(({ name, values, texts }, rank) => {
      const value = values[at] ?? Number.NaN;
      const text = texts?.[at] ?? (style?.format ?? String)(value);
      return (
        Number.isFinite(value) &&
        h("div", {}, h("span", { class: `series-${rank}` }, name), h("b", {}, text))
      );
    });
    fill(this.#tip, h("div", {}, place.label), lines);
    for (const name of ["x1", "x2"]) this.#rule.setAttribute(name, String(x));
    const isOnLeft = x > this.#canvas.clientWidth / 2;
    this.#tip.style.left = `${Math.max(0, isOnLeft ? x - this.#tip.offsetWidth - 10 : x + 10)}px`;
  }
}
