// A text area for SQL. Its text is transparent, and lies over a coloured copy. So typing, undoing
// and screen readers are the browser's own.

import { fill, h } from "./dom.js";

/** @typedef {(before: string, after: string) => Promise<{typed: string, words: string[]}>} Complete */

const TOKEN =
  /(?<comment>--.*|#.*|\/\*[\s\S]*?(?:\*\/|$))|(?<string>'[^']*'?|"[^"]*"?)|(?<number>\d[\d.]*)|(?<word>\w+)/g;
const KEYWORD =
  /^(select|from|where|group|order|by|having|limit|offset|join|left|right|on|using|as|and|or|not|in|is|null|like|between|case|when|then|else|end|distinct|union|all|with|asc|desc|insert|into|values|update|set|delete|create|alter|drop|table|index|primary|key|explain|analyze|show|use|begin|commit|rollback|cells)$/i;
/** A longer text is neither coloured nor completed, so that typing stays quick. */
const MAX_COLOURED = 20_000;
const MAX_WORDS = 50;

/** @param {string} text */
function coloured(text) {
  /** @type {import("./dom.js").Child[]} */
  const parts = [];
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.length > MAX_COLOURED
    ? []
    : text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    if (kind === "word" && !KEYWORD.test(token)) continue;
    parts.push(text.slice(end, index), h("span", { class: `sql-${kind}` }, token));
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

export class Editor {
  #copy = h("pre", { "aria-hidden": "true" });
  #list = h("ul", {
    id: "completions",
    role: "listbox",
    "aria-label": "Completions",
    hidden: true,
  });
  #area = h("textarea", {
    "aria-label": "SQL",
    "aria-autocomplete": "list",
    "aria-controls": "completions",
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "SELECT … FROM …",
  });
  #complete;
  #offer = { typed: "", words: /** @type {string[]} */ ([]), chosen: 0, wasChosen: false };
  /** Counts what has made an offer outdated, so that a late one is not shown. */
  #edits = 0;

  /** @param {Complete} complete Returns the words that the one before the cursor could become. */
  constructor(complete) {
    this.#complete = complete;
    const sheet = h("div", { class: "sheet" }, this.#copy, this.#area);
    this.element = h(
      "div",
      { class: "editor" },
      h("div", { class: "scroller" }, sheet),
      this.#list,
    );
    this.#area.addEventListener("input", (event) => {
      this.#draw();
      const { inputType, data } = /** @type {InputEvent} */ (event);
      if (inputType === "insertText" && /^[\w ]$/.test(data ?? "")) this.#suggest();
    });
    this.#area.addEventListener("keydown", (event) => this.#onKey(event));
    for (const type of ["blur", "click"]) this.#area.addEventListener(type, () => this.dismiss());
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#draw();
  }

  /** The selected text or, if there is none, all. */
  get script() {
    return this.text.slice(this.#area.selectionStart, this.#area.selectionEnd).trim() || this.text;
  }

  focus() {
    this.#area.focus();
  }

  /** Closes the list of completions. */
  dismiss() {
    this.#edits++;
    this.#list.hidden = true;
    this.#area.removeAttribute("aria-activedescendant");
  }

  #draw() {
    this.dismiss();
    fill(this.#copy, coloured(this.text), "\n");
  }

  async #suggest() {
    const edits = this.#edits;
    const cursor = this.#area.selectionStart;
    const before = this.text.slice(0, cursor);
    const last = [...before.matchAll(TOKEN)].at(-1);
    const isInText = last?.index === cursor - (last?.[0].length ?? 0) && !last.groups?.word;
    if (isInText || this.text.length > MAX_COLOURED) return;
    // Completion is a help: if it fails, running the statement will say why.
    const found = await this.#complete(before, this.text.slice(cursor)).catch(() => undefined);
    if (!found || edits !== this.#edits) return;
    const words = found.words
      .filter((word) => word.length > found.typed.length)
      .slice(0, MAX_WORDS);
    if (words.length === 0) return;
    this.#offer = { typed: found.typed, words, chosen: 0, wasChosen: false };
    this.#drawOffer();
    this.#placeList(cursor - found.typed.length);
  }

  /** @param {number} offset The place in the text beneath which the list starts. */
  #placeList(offset) {
    const marker = h("span", {}, "\u200b");
    fill(this.#copy, this.text.slice(0, offset), marker, this.text.slice(offset), "\n");
    const [mark, frame] = [marker.getBoundingClientRect(), this.element.getBoundingClientRect()];
    fill(this.#copy, coloured(this.text), "\n");
    const left = Math.min(mark.left - frame.left - 12, frame.width - this.#list.offsetWidth);
    this.#list.style.left = `${Math.max(0, left)}px`;
    this.#list.style.top = `${mark.bottom - frame.top + 4}px`;
  }

  #drawOffer() {
    const { words, chosen } = this.#offer;
    const items = words.map((word, at) => {
      const onmousedown = (/** @type {Event} */ event) => {
        event.preventDefault(); // The focus stays in the text.
        this.#accept(word);
      };
      const attributes = {
        id: `completion-${at}`,
        role: "option",
        "aria-selected": String(at === chosen),
      };
      return h("li", { ...attributes, onmousedown }, word);
    });
    fill(this.#list, items);
    this.#list.hidden = false;
    items[chosen]?.scrollIntoView({ block: "nearest" });
    this.#area.setAttribute("aria-activedescendant", `completion-${chosen}`);
  }

  /** @param {string} word */
  #accept(word) {
    this.#area.selectionStart -= this.#offer.typed.length;
    document.execCommand("insertText", false, word); // Unlike setRangeText(), it can be undone.
    this.dismiss();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const offer = this.#offer;
    const { key, ctrlKey, metaKey, shiftKey } = event;
    if (key === " " && ctrlKey) {
      this.#suggest();
    } else if (this.#list.hidden || ctrlKey || metaKey || shiftKey) {
      if (/^(Arrow|Home|End|Page|Escape)/.test(key)) this.dismiss();
      return;
    } else if (key === "ArrowDown" || key === "ArrowUp") {
      const step = key === "ArrowDown" ? 1 : offer.words.length - 1;
      offer.chosen = (offer.chosen + step) % offer.words.length;
      offer.wasChosen = true;
      this.#drawOffer();
    } else if (key === "Tab" || (key === "Enter" && offer.wasChosen)) {
      this.#accept(offer.words[offer.chosen] ?? "");
    } else {
      this.dismiss();
      if (key !== "Escape") return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
