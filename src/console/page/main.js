// The frame around the pages. The part of the address after "#" names the page that is shown. The
// others stay as they are, so a query or an import goes on while the user looks elsewhere.

import { Activity } from "./activity.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { importPage } from "./import_page.js";
import { queryPage } from "./query_page.js";
import { serverPage } from "./server_page.js";
import { tablesPage } from "./tables_page.js";
import { button, emptyState, icon, iconButton } from "./widgets.js";

/**
 * `show` is called whenever the page is turned to, with what follows its name in the address.
 * @typedef {{element: HTMLElement, show: (path: string) => unknown}} Page
 */

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  // Going back to the system's theme means following it again.
  dataset.theme =
    dataset.theme && dataset.theme !== system ? "" : { dark: "light", light: "dark" }[system];
  localStorage.setItem("theme", dataset.theme);
}

/** @param {Activity} activity */
function healthBadge(activity) {
  const badge = h("a", { class: "health", href: "#server" });
  activity.addEventListener("sample", () => {
    const level = activity.error ? 3 : (activity.latest?.health.level ?? 0);
    badge.dataset.level = String(level);
    fill(badge, h("span", {}, ["Healthy", "Warning", "Critical", "No answer"][level]));
  });
  return badge;
}

/** @param {{name: string, version: string}} about */
function start(about) {
  const activity = new Activity();
  const query = queryPage();
  /** @type {[string, import("./widgets.js").IconName, Page][]} */
  const pages = [
    ["Tables", "table", tablesPage(query.open)],
    ["Query", "query", query],
    ["Import", "upload", importPage()],
    ["Server", "pulse", serverPage(activity, about.version, query.open)],
  ];
  const links = pages.map(([name, picture]) =>
    h("a", { href: `#${name.toLowerCase()}` }, icon(picture), h("span", {}, name)),
  );
  const main = h(
    "main",
    { tabindex: -1 },
    pages.map(([, , page]) => page.element),
  );
  fill(
    document.body,
    button("Skip to the page", () => main.focus(), { class: "skip" }),
    h(
      "header",
      { class: "top" },
      h(
        "span",
        { class: "brand" },
        h("img", { src: "icon.svg", alt: "" }),
        h("b", {}, "Colonnade"),
      ),
      h("nav", { "aria-label": "Pages" }, links),
      h("span", { class: "database", title: about.name }, about.name),
      healthBadge(activity),
      iconButton("theme", "Switch between light and dark", switchTheme),
    ),
    main,
  );

  function route() {
    const [, wanted, path = ""] = /^#?(\w*)(.*)/.exec(location.hash) ?? [];
    const chosen = Math.max(
      0,
      links.findIndex((link) => link.hash === `#${wanted}`),
    );
    pages.forEach(([name, , page], at) => {
      page.element.hidden = at !== chosen;
      links[at]?.setAttribute("aria-current", at === chosen ? "page" : "false");
      if (at === chosen) document.title = `${name} · Colonnade`;
    });
    pages[chosen]?.[2].show(path);
  }
  addEventListener("hashchange", route);
  route();
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
// A page that the browser has kept for its Back button has closed its session.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
call("about").then(start, (error) =>
  fill(
    document.body,
    h("main", {}, emptyState("query", "The console is out of reach", error.message)),
  ),
);
