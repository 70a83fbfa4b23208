// The page Query: the editor, and the outcome of what it has run.

import { call, isOfCategory } from "./api.js";
import { fill, h } from "./dom.js";
import { Editor } from "./editor.js";
import { counted, duration } from "./format.js";
import { isRemembered, neighbour, openHistory, remember } from "./history.js";
import { planView } from "./plan_view.js";
import { Result } from "./result.js";
import { resultView } from "./result_view.js";
import { Session } from "./session.js";
import { button, emptyState, errorNotice, icon, notice } from "./widgets.js";

/** @typedef {import("./api.js").DoneEvent} DoneEvent */

const STATEMENTS_LISTED = 50;

/** @param {DoneEvent} done */
function effectOf({ rows, changed_rows, written_cells }) {
  if (changed_rows !== undefined) return `${counted(changed_rows, "row")} changed`;
  if (written_cells !== undefined) return `${counted(written_cells, "cell")} written`;
  return rows === undefined ? "Done" : counted(rows, "row");
}

/**
 * Lists the last of the statements that have run, with what each did.
 * @param {DoneEvent[]} finished
 */
function statementLog(finished) {
  const earlier = finished.length - STATEMENTS_LISTED;
  const items = finished
    .slice(-STATEMENTS_LISTED)
    .map((done) =>
      h(
        "li",
        {},
        h("b", {}, effectOf(done)),
        h("code", {}, done.statement),
        done.warning && h("em", {}, done.warning),
      ),
    );
  if (earlier > 0)
    items.unshift(h("li", {}, h("b", {}, "Done"), counted(earlier, "earlier statement")));
  return (
    items.length > 0 && h("ol", { class: "log", "aria-label": "Statements", tabindex: 0 }, items)
  );
}

/** @param {Result} result */
function failureView({ error, failed }) {
  if (isOfCategory(error, "cancelled")) {
    return notice(
      "warning",
      h("strong", {}, "Cancelled"),
      h("p", {}, "The statement was stopped before its end."),
    );
  }
  const [, word = "", rest = ""] = /^(\w+|\S?)([\s\S]*)/u.exec(failed?.after ?? "") ?? [];
  const place = failed?.has_place ? [h("mark", {}, word || " "), rest] : failed?.after;
  const isSyntax = /** @type {Error} */ (error).message.startsWith("syntax");
  return errorNotice(
    error,
    failed && h("pre", { class: "code" }, failed.before, place),
    isSyntax && h("p", {}, "Run HELP to see the form of each statement."),
  );
}

/** @returns {import("./main.js").Page & {open: (script: string) => void}} */
export function queryPage() {
  const session = new Session();
  const editor = new Editor((before, after) =>
    call("complete", { namespace: session.namespace, before, after }),
  );
  const outcome = h("div", { class: "outcome" });
  const state = h("span", { class: "row" });
  const time = h("span", { class: "hint", role: "timer" });
  /** Stops the last script, which may still hold the rest of its result. */
  let stopper = new AbortController();
  let isRunning = false;
  let hiding = 0;

  /** @param {boolean} explain */
  async function run(explain) {
    const text = editor.script;
    editor.dismiss();
    if (isRunning || !text.trim()) return;
    remember(text);
    stopper.abort();
    const own = new AbortController();
    stopper = own;
    const started = performance.now();
    const tick = () => fill(time, duration((performance.now() - started) / 1000));
    const ticker = setInterval(tick, 100);
    setRunning(true);
    const result = new Result(session.job("run", { text, explain }, own.signal), (isWaiting) => {
      if (own === stopper) offerCancel(isWaiting);
    });
    await result.load(1);
    // A moment more is enough to tell the number of rows of most results, and to end their query.
    await Promise.race([result.readAhead(), new Promise((done) => setTimeout(done, 250))]);
    clearInterval(ticker);
    tick();
    setRunning(false);
    fill(outcome, viewOf(result));
  }

  /** @param {Result} result */
  function viewOf(result) {
    const { finished } = result;
    const last = finished.at(-1);
    if (result.parts > 0) {
      const earlier = result.isWhole ? finished.slice(0, -1) : finished;
      return [
        statementLog(earlier),
        h("div", { class: "card grows" }, resultView(result, session)),
      ];
    }
    if (result.error) return [statementLog(finished), failureView(result)];
    if (!last?.lines)
      return statementLog(finished) || notice("info", "The text has only comments.");
    const lines = last.is_plan
      ? planView(last.lines)
      : h("pre", { class: "lines" }, last.lines.join("\n") || "Nothing to list.");
    return [
      statementLog(finished.slice(0, -1)),
      h("div", { class: "card fit scrolls", tabindex: 0 }, lines),
    ];
  }

  /** @param {boolean} value */
  function setRunning(value) {
    isRunning = value;
    for (const it of starters) it.ariaDisabled = String(isRunning);
    outcome.setAttribute("aria-busy", String(isRunning));
  }

  /** @param {boolean} isOffered It is while the page waits for a script, or for more of its rows. */
  function offerCancel(isOffered) {
    // One wait often follows another at once, and the button must not vanish in between.
    clearTimeout(hiding);
    if (isOffered) cancel.hidden = false;
    else hiding = setTimeout(hideCancel);
  }

  function hideCancel() {
    if (document.activeElement === cancel) editor.focus();
    cancel.hidden = true;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
    if (key === "Enter" && (ctrlKey || metaKey)) run(shiftKey);
    else if (key === "Escape" && !cancel.hidden) stopper.abort();
    else if (altKey && key === "ArrowUp") browseHistory(1);
    else if (altKey && key === "ArrowDown") browseHistory(-1);
    else return;
    event.preventDefault();
  }

  /** @param {1 | -1} step */
  function browseHistory(step) {
    const text = neighbour(editor.text, step);
    if (text !== undefined) replace(text);
  }

  /** @param {string} text */
  function replace(text) {
    // What was typed and never run goes to the history, so that it is not lost.
    if (editor.text.trim() && !isRemembered(editor.text)) remember(editor.text);
    editor.text = text;
    editor.focus();
  }

  const starters = [
    button([icon("play"), "Run"], () => run(false), { class: "primary", title: "Ctrl+Enter" }),
    button("Explain", () => run(true), {
      title: "Run the query, and show its plan and its work (Ctrl+Shift+Enter)",
    }),
  ];
  const cancel = button("Cancel", () => stopper.abort(), {
    class: "danger",
    hidden: true,
    title: "Escape",
  });
  const history = button([icon("clock"), "History"], () => openHistory(replace), {
    class: "quiet",
  });
  session.addEventListener("change", () =>
    fill(
      state,
      session.namespace !== "/" && h("span", { class: "badge" }, `in ${session.namespace}`),
      session.inTransaction &&
        h("span", { class: "badge pending" }, "In a transaction: COMMIT or ROLLBACK"),
    ),
  );
  const keys = (/** @type {string} */ text) => h("kbd", {}, text);
  fill(
    outcome,
    emptyState("query", "Write a statement, and run it", [
      keys("Ctrl+Enter"),
      " runs the text, or the part that is selected. ",
      keys("Tab"),
      " takes a completion, and ",
      keys("Alt+↑"),
      " brings back earlier statements. Run HELP for a list of statements.",
    ]),
  );
  editor.text = sessionStorage.getItem("draft") ?? "";
  addEventListener("pagehide", () =>
    sessionStorage.setItem("draft", editor.text.slice(0, 1_000_000)),
  );

  const bar = h("footer", {}, h("span", { class: "row" }, starters, cancel, time), state, history);
  const card = h("div", { class: "card composer" }, editor.element, bar);
  return {
    element: h(
      "section",
      { class: "content", onkeydown },
      h("h1", { class: "unseen" }, "Query"),
      card,
      outcome,
    ),
    show: () => editor.focus(),
    open(script) {
      // Names of tables start at the current namespace.
      replace(session.namespace === "/" ? script : `USE '/';\n${script}`);
      location.hash = "#query";
    },
  };
}
