import { h } from "./dom.js";
import { count } from "./format.js";
import { button, loader } from "./widgets.js";

/**
 * One page of a list. `next` is where the following one starts, or null after the last.
 * @template Start
 * @typedef {{content: import("./dom.js").Child | import("./dom.js").Child[], size: number,
 *   next: Start | null}} Page
 */

/**
 * Shows a list a page at a time. Each page tells where the next starts, and the pager remembers
 * that for the way back.
 * @template Start
 */
export class Pager {
  /** Holds the page that is shown. */
  body = h("div", { class: "panel" });
  #load = loader(this.body);
  #range = h("span");
  /** Follows the range of the page, and is for what is known of the list's length. */
  total = h("span");
  #label = h("span", { role: "status" }, this.#range, this.total);
  #previous = this.#turner("Previous", -1);
  #next = this.#turner("Next", 1);
  /** Holds the buttons that turn pages. */
  controls = h("div", { class: "pager" }, this.#label, this.#previous, this.#next);

  #noun;
  #fetch;
  /** Where each page starts, and how many items precede it. @type {{start?: Start, skipped: number}[]} */
  #places = [];
  #shown = 0;
  /** Counts the turns, so that a slow one does not overtake a later. */
  #turns = 0;

  /**
   * @param {string} noun What the items are, such as "Rows".
   * @param {(start: Start | undefined, skipped: number) => Promise<Page<Start>>} fetch
   */
  constructor(noun, fetch) {
    this.#noun = noun;
    this.#fetch = fetch;
  }

  /** @param {Start} [start] Where the first page starts, if not at the beginning. */
  restart(start) {
    this.#places = [{ start, skipped: 0 }];
    this.#update(0, "");
    this.#turnTo(0);
  }

  /** @param {number} page */
  #turnTo(page) {
    this.#load(async () => {
      const turn = ++this.#turns;
      const { start, skipped = 0 } = this.#places[page] ?? {};
      const { content, size, next } = await this.#fetch(start, skipped);
      if (turn !== this.#turns) return;
      this.#places.length = page + 1;
      if (next !== null) this.#places.push({ start: next, skipped: skipped + size });
      const range = `${this.#noun} ${count(skipped + 1)}–${count(skipped + size)}`;
      this.#update(page, size === 0 ? "" : range);
      return content;
    });
  }

  /**
   * @param {number} page
   * @param {string} label
   */
  #update(page, label) {
    this.#shown = page;
    this.#range.textContent = label;
    // A button that is `disabled` would drop the keyboard's focus on the last page.
    this.#previous.ariaDisabled = String(page === 0);
    this.#next.ariaDisabled = String(page + 1 === this.#places.length);
  }

  /**
   * @param {string} name
   * @param {1 | -1} step
   */
  #turner(name, step) {
    return button(name, () => this.#places[this.#shown + step] && this.#turnTo(this.#shown + step));
  }
}
