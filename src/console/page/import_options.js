// The options of an import. Each is a flag of `colonnade import`, and shows that name, since the
// messages about a file name the flag that settles their doubt.

import { h } from "./dom.js";
import { field, select } from "./widgets.js";

/**
 * One with `choices` is a menu, one with a `hint` is a text, and any other is a checkbox.
 * @typedef {{flag: string, label: string, choices?: [string, string][], hint?: string,
 *   isList?: boolean}} Option
 */

/** @type {Option[]} */
const OPTIONS = [
  {
    flag: "format",
    label: "Format",
    choices: [
      ["", "As the file looks"],
      ["csv", "CSV or TSV"],
      ["jsonl", "JSON Lines"],
    ],
  },
  {
    flag: "delimiter",
    label: "Delimiter",
    choices: [
      ["", "As the file looks"],
      [",", "Comma"],
      [";", "Semicolon"],
      ["\t", "Tab"],
      ["|", "Bar"],
      [" ", "Space"],
      [":", "Colon"],
    ],
  },
  { flag: "encoding", label: "Encoding", hint: "UTF-8" },
  { flag: "header-line", label: "Line of the header", hint: "As the file looks" },
  { flag: "columns", label: "Names of columns", hint: "id,city", isList: true },
  { flag: "null", label: "Words for NULL", hint: "-,none", isList: true },
  {
    flag: "duplicates",
    label: "Repeated keys",
    choices: [
      ["", "Refuse the file"],
      ["first", "Keep the first"],
      ["last", "Keep the last"],
    ],
  },
  { flag: "escape", label: "Escape character", hint: "None" },
  { flag: "family", label: "Put all in one family", hint: "None" },
  { flag: "number-rows", label: "Number the rows" },
  { flag: "short-rows", label: "Allow short records" },
  { flag: "no-quotes", label: "Quotes are plain text" },
  { flag: "keep-spaces", label: "Keep spaces" },
  { flag: "raw", label: "Keep formula guards" },
];

export class ImportOptions {
  #controls = OPTIONS.map((option) => {
    const { flag, label, choices, hint } = option;
    const name = [label, " ", h("code", {}, `--${flag}`)];
    const control = choices
      ? select(choices)
      : h("input", { type: hint ? "text" : "checkbox", placeholder: hint });
    const element =
      choices || hint
        ? field(name, control)
        : h("label", { class: "check" }, control, h("span", {}, name));
    return { option, control, element };
  });

  /** @param {() => unknown} onchange */
  constructor(onchange) {
    const fields = h(
      "div",
      { class: "options", onchange },
      this.#controls.map(({ element }) => element),
    );
    this.element = h("details", { class: "disclosure" }, h("summary", {}, "Options"), fields);
  }

  /** Returns those that are set, by their flags. */
  values() {
    /** @type {Record<string, string | string[] | boolean>} */
    const values = {};
    for (const { option, control } of this.#controls) {
      if (control instanceof HTMLInputElement && control.type === "checkbox")
        values[option.flag] = control.checked;
      else if (control.value)
        values[option.flag] = option.isList
          ? control.value.split(",").map((it) => it.trim())
          : control.value;
    }
    return values;
  }

  /**
   * Marks the options that a message names, and opens them if there are any.
   * @param {string} message
   */
  pointOut(message) {
    for (const { option, element } of this.#controls) {
      if (element.classList.toggle("named", message.includes(`--${option.flag}`)))
        this.element.open = true;
    }
  }
}
