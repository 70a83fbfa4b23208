// The lines of EXPLAIN as a tree.

import { h } from "./dom.js";
import { count } from "./format.js";

const COUNTS = new Map([
  ["rows", "Rows returned"],
  ["rows_fetched", "Rows fetched"],
  ["entries", "Index entries read"],
  ["seeks", "Seeks"],
]);

/** @param {string[]} lines Each stage is above those that it reads, which are indented by two. */
export function planView(lines) {
  const isOfCounts = (/** @type {string} */ line) => /^\w+=\d+( \w+=\d+)*$/.test(line);
  const counts = lines
    .filter(isOfCounts)
    .flatMap((line) => line.split(" ").map((it) => it.split("=")));
  const root = h("ul", { class: "plan", "aria-label": "Plan" });
  /** The list that takes the stages of each depth. */
  const lists = [root];
  for (const line of lines.filter((it) => !isOfCounts(it))) {
    const [, indent = "", stage, detail] =
      /^( *)(\S+(?: (?:loop |left |full )*join\b| up\b)?)\s*([\s\S]*)/.exec(line) ?? [];
    const depth = Math.min(Math.floor(indent.length / 2), lists.length - 1);
    const inputs = h("ul");
    const node = h("div", {}, h("b", {}, stage), detail && [" ", h("code", {}, detail)]);
    lists[depth]?.append(h("li", {}, node, inputs));
    lists.splice(depth + 1, Infinity, inputs);
  }
  const stats = counts.map(([name = "", value]) =>
    h(
      "div",
      { class: "stat" },
      h("dt", {}, COUNTS.get(name) ?? name),
      h("dd", {}, count(Number(value))),
    ),
  );
  return h(
    "div",
    { class: "stack" },
    stats.length > 0 && h("dl", { class: "stats" }, stats),
    root,
    h("p", { class: "hint" }, "Each stage reads the ones beneath it."),
  );
}
