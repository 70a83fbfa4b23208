// The scripts that have been run, newest first. The browser keeps them, for each port.

import { fill, h } from "./dom.js";
import { button, emptyState, openDrawer } from "./widgets.js";

/** @typedef {{text: string, time: number}} Entry */

const MAX_ENTRIES = 100;
/** With this, a full history fits in the 5 MB that browsers allow. */
const MAX_LENGTH = 20_000;

/** @returns {Entry[]} */
const entries = () => JSON.parse(localStorage.getItem("history") ?? "[]");

/** @param {string} text */
export function remember(text) {
  if (text.length > MAX_LENGTH) return;
  const all = [{ text, time: Date.now() }, ...entries().filter((entry) => entry.text !== text)];
  localStorage.setItem("history", JSON.stringify(all.slice(0, MAX_ENTRIES)));
}

/** @param {string} text */
export const isRemembered = (text) => entries().some((entry) => entry.text === text);

/**
 * Returns the script that was run before `text`, or with a negative step after it. For a text that
 * was not run, that is the newest.
 * @param {string} text
 * @param {1 | -1} step
 */
export function neighbour(text, step) {
  const all = entries();
  return all[all.findIndex((entry) => entry.text === text) + step]?.text;
}

/** @param {(text: string) => void} choose */
export function openHistory(choose) {
  const list = h("div", { class: "history scrolls" });
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    autofocus: true,
  });
  function draw() {
    const found = entries().filter(({ text }) =>
      text.toLowerCase().includes(search.value.toLowerCase()),
    );
    const items = found.map(({ text, time }) =>
      button([h("pre", {}, text), h("small", {}, new Date(time).toLocaleString())], () => {
        drawer.close();
        choose(text);
      }),
    );
    fill(
      list,
      items.length > 0
        ? items
        : emptyState("clock", "Nothing here", "The statements that you run are kept here."),
    );
  }
  search.addEventListener("input", draw);
  const clear = button("Clear history", () => {
    localStorage.removeItem("history");
    draw();
  });
  draw();
  const drawer = openDrawer("History", h("div", { class: "controls" }, search, clear), list);
}
