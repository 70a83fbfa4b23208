// The small parts that several pages share.

import { fill, h, svg } from "./dom.js";
import { sentence } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

const ICONS = {
  table: "M3 5h14v10H3zM3 8.5h14M8 5v10",
  folder: "M3 5h5l1.5 2H17v8H3z",
  query: "M4 6l4 4-4 4M10.5 14.5H16",
  upload: "M10 13V4M6.5 7.5L10 4l3.5 3.5M4 13v3h12v-3",
  download: "M10 4v9M6.5 9.5L10 13l3.5-3.5M4 14v2h12v-2",
  pulse: "M2.5 10H6l2-5.5 4 11 2-5.5h3.5",
  play: "M6.5 4.5v11l9-5.5z",
  clock: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 6v4l2.5 2",
  close: "M5 5l10 10M15 5L5 15",
  theme: "M10 3a7 7 0 100 14 7 7 0 000-14zM10 3v14M10 6.5h5.5M10 10h7M10 13.5h5.5",
  refresh: "M16 10a6 6 0 11-2-4.5M14.5 2.5V6H11",
  chart: "M4 16V9M10 16V4M16 16v-5",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const path = svg("path", { d: ICONS[name] });
  return svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, path);
}

/**
 * @param {Child | Child[]} label
 * @param {() => unknown} onclick
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function button(label, onclick, attributes) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * A button that shows only an icon.
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return button(icon(name), onclick, { class: "quiet square", "aria-label": label, title: label });
}

let fields = 0;

/**
 * A control with its label above it.
 * @param {Child | Child[]} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.id = `field-${++fields}`;
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control);
}

/**
 * @param {[value: string, label: string][]} options
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function select(options, attributes = {}) {
  return h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value }, label)),
  );
}

/**
 * What stands where there is nothing yet, and says what to do about that.
 * @param {IconName} picture
 * @param {string} title
 * @param {Child | Child[]} advice
 * @param {...Child} actions
 */
export function emptyState(picture, title, advice, ...actions) {
  const buttons = actions.length > 0 && h("div", { class: "row" }, actions);
  return h(
    "div",
    { class: "empty" },
    icon(picture),
    h("h2", {}, title),
    h("p", {}, advice),
    buttons,
  );
}

/**
 * @param {"info" | "good" | "warning" | "error"} tone
 * @param {...(Child | Child[])} children
 */
export function notice(tone, ...children) {
  const role = tone === "error" ? "alert" : "status";
  return h("div", { class: `notice ${tone}`, role }, ...children);
}

/** What to do about an error, where its message does not say that itself. */
const ADVICE = new Map([
  ["permission_denied", "The console can do only what the grants of its identity allow."],
  ["unavailable", "Check that the server and its disk work, and try again."],
  ["not_found", "The page Tables shows which tables and columns there are."],
  ["data_loss", "Run colonnade verify to see what is damaged."],
]);

/**
 * @param {unknown} error
 * @param {...Child} details
 */
export function errorNotice(error, ...details) {
  const { message, category } = /** @type {import("./api.js").CallError} */ (error);
  const advice = message.includes("in the console") ? undefined : ADVICE.get(category);
  return notice("error", h("strong", {}, sentence(message)), details, advice && h("p", {}, advice));
}

/**
 * Returns a function that fills an element with what it loads, or with the error. Of loads that
 * overlap, only the one that was started last is shown.
 * @param {HTMLElement} element
 */
export function loader(element) {
  let latest = 0;
  /** @param {() => Promise<Child | Child[]>} load */
  return async function show(load) {
    const own = ++latest;
    element.setAttribute("aria-busy", "true");
    const again = button("Try again", () => show(load));
    const content = await load().catch((error) => errorNotice(error, again));
    if (own !== latest) return;
    element.removeAttribute("aria-busy");
    fill(element, content);
  };
}

/**
 * Tabs, each of which makes its panel when it is chosen. The arrow keys move between them.
 * @param {Record<string, () => Child>} panels
 * @param {...Child} tools What stands at the other end of their bar.
 */
export function tabs(panels, ...tools) {
  const panel = h("div", { class: "panel", role: "tabpanel" });
  const entries = Object.entries(panels).map(([name, make], at) => ({
    make,
    tab: button(name, () => choose(at), { role: "tab" }),
  }));
  /** @param {number} chosen */
  function choose(chosen) {
    entries.forEach(({ tab, make }, at) => {
      tab.setAttribute("aria-selected", String(at === chosen));
      tab.tabIndex = at === chosen ? 0 : -1;
      if (at === chosen) fill(panel, make());
    });
  }
  /** @param {KeyboardEvent} event */
  function onkeydown({ key, target }) {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const at = entries.findIndex(({ tab }) => tab === target);
    const next = step !== 0 && entries.at((at + step) % entries.length);
    if (!next) return;
    next.tab.focus();
    next.tab.click();
  }
  choose(0);
  const list = h(
    "div",
    { role: "tablist", onkeydown },
    entries.map(({ tab }) => tab),
  );
  return h("div", { class: "tabs" }, h("div", { class: "tab-bar" }, list, tools), panel);
}

/**
 * Opens a drawer over the page, and returns it. Escape, or a click beside it, closes it.
 * @param {Child | Child[]} title
 * @param {...Child} content
 */
export function openDrawer(title, ...content) {
  const close = iconButton("close", "Close", () => drawer.close());
  /** @type {HTMLDialogElement} */
  const drawer = h(
    "dialog",
    {
      "aria-labelledby": "drawer-title",
      onclose: () => drawer.remove(),
      onclick: ({ target }) => target === drawer && drawer.close(),
    },
    h("header", {}, h("h2", { id: "drawer-title" }, title), close),
    h("div", { class: "drawer-body" }, content),
  );
  document.body.append(drawer);
  drawer.showModal();
  return drawer;
}
