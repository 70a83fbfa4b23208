// The page Import: a file is sent to the console, previewed as often as its options change, and
// then imported.

import { isOfCategory, release, runJob, upload } from "./api.js";
import { fill, h } from "./dom.js";
import { bytes, counted } from "./format.js";
import { grid, shownValue } from "./grid.js";
import { ImportOptions } from "./import_options.js";
import { tableLink } from "./tables_page.js";
import { button, errorNotice, field, icon, notice, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").PreviewEvent} Preview
 * @typedef {import("./api.js").Progress} Progress
 */

const TYPES = [
  "TEXT",
  "INTEGER",
  "DOUBLE",
  "DECIMAL(18, 2)",
  "DECIMAL(38, 9)",
  "BOOLEAN",
  "DATE",
  "TIMESTAMP",
  "TIMESTAMPTZ",
  "BYTES",
];

/**
 * Returns a table's name for a file: "Sales 2026.csv.gz" gives sales_2026.
 * @param {string} fileName
 */
function tableNameOf(fileName) {
  const words = fileName
    .toLowerCase()
    .replace(/(\.[^.]*)?(\.gz)?$/, "")
    .match(/[\p{L}\p{N}]+/gu);
  return (words?.join("_") ?? "imported").replace(/^(?=\d)/, "t_");
}

/**
 * A bar with a button that cancels. Its `update` takes the progress.
 * @param {string} label
 * @param {AbortController} stopper
 */
function progressBar(label, stopper) {
  const bar = h("progress", { "aria-label": label });
  const share = h("span", { class: "hint" });
  const element = h(
    "div",
    { class: "progress" },
    h("b", {}, label),
    bar,
    share,
    button("Cancel", () => stopper.abort()),
  );
  const update = (/** @type {Progress} */ { done, total }) => {
    if (total === 0) return;
    bar.value = done / total;
    share.textContent = `${Math.floor(100 * bar.value)}%`;
  };
  return { element, update };
}

const form = () => h("fieldset", { class: "stack", hidden: true });

/** One file, from its upload until it has been imported or is given up. */
class FileImport {
  #file;
  #onEnd;
  /** @type {number | undefined} */
  #upload;
  /** Stops the step that is under way. */
  #stopper = new AbortController();
  /** The user's choices, by the names of their columns. @type {Map<string, string>} */
  #types = new Map();
  /** @type {Set<string>} */
  #key = new Set();
  /** @type {Preview | undefined} */
  #preview;

  #table = h("input", {
    type: "text",
    required: true,
    spellcheck: "false",
    onchange: () => this.#look(),
  });
  #options = new ImportOptions(() => this.#look());
  #columns = h("div", { class: "stack" });
  #status = h("div", { class: "stack" });
  #forms = /** @type {const} */ ([form(), form()]);
  /** The preview that is being made, if any. @type {Promise<void> | undefined} */
  #looking = undefined;
  isImporting = false;

  /**
   * @param {File} file
   * @param {(outcome?: HTMLElement) => void} onEnd
   */
  constructor(file, onEnd) {
    this.#file = file;
    this.#onEnd = onEnd;
    this.#table.value = tableNameOf(file.name);
    const start = button("Import", () => this.#import(), { class: "primary" });
    const target = h("div", { class: "controls" }, field("Table", this.#table), start);
    const title = h("div", {}, h("h2", {}, file.name), h("p", {}, bytes(file.size)));
    const other = button("Choose another file", () => this.isImporting || onEnd(), {
      class: "quiet",
    });
    // The status lies beneath the button, so that its coming and going never moves that.
    fill(this.#forms[0], target);
    fill(this.#forms[1], this.#options.element, this.#columns);
    const header = h("header", { class: "title" }, title, other);
    this.element = h(
      "div",
      { class: "card stack" },
      header,
      this.#forms[0],
      this.#status,
      this.#forms[1],
    );
    this.#send();
  }

  /** Stops any work, and lets the console drop the file. */
  close() {
    this.#stopper.abort();
    if (this.#upload) release("upload/close", { upload: this.#upload });
  }

  /**
   * Starts a step in place of any other, and shows its progress.
   * @param {string} label
   */
  #step(label) {
    this.#stopper.abort();
    const stopper = new AbortController();
    this.#stopper = stopper;
    const { element, update } = progressBar(label, stopper);
    fill(this.#status, element);
    return { signal: stopper.signal, update, isCurrent: () => stopper === this.#stopper };
  }

  async #send() {
    const { signal, update } = this.#step("Reading the file");
    try {
      this.#upload = await upload(this.#file, signal, update);
    } catch (error) {
      return fill(
        this.#status,
        isOfCategory(error, "cancelled") ? notice("warning", "Cancelled.") : errorNotice(error),
      );
    }
    for (const it of this.#forms) it.hidden = false;
    this.#look();
  }

  #request() {
    return {
      upload: this.#upload,
      name: this.#file.name,
      table: this.#table.value.trim(),
      ...this.#options.values(),
    };
  }

  #look() {
    const looking = this.#makePreview().then(() => {
      if (this.#looking === looking) this.#looking = undefined;
    });
    this.#looking = looking;
  }

  async #makePreview() {
    const { signal, update, isCurrent } = this.#step("Finding the types");
    const notes = [];
    try {
      for await (const event of runJob("upload/preview", this.#request(), signal, update)) {
        if (event.kind === "note") notes.push(event.text);
        if (event.kind === "preview" && isCurrent()) this.#showColumns(event, notes);
      }
      if (isCurrent()) this.#report();
    } catch (error) {
      if (!isCurrent()) return;
      this.#preview = undefined;
      fill(this.#columns);
      this.#report(error);
    }
  }

  /** @param {unknown} [error] */
  #report(error) {
    const isCancelled = isOfCategory(error, "cancelled");
    const cancelled = this.isImporting
      ? "Cancelled. If writing had begun, the table is there and may have some of the rows."
      : "Cancelled. Change an option to look at the file again, or import it as it is.";
    fill(
      this.#status,
      Boolean(error) && (isCancelled ? notice("warning", cancelled) : errorNotice(error)),
    );
    this.#options.pointOut(error instanceof Error ? error.message : "");
    if (error) this.#status.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Preview} preview
   * @param {string[]} notes
   */
  #showColumns(preview, notes) {
    this.#preview = preview;
    const { columns, records, table_exists, is_of_families } = preview;
    const rows = columns.map(({ name, label, type, values }) => {
      const choices = [...new Set([type, ...TYPES])].map(
        (it) => /** @type {[string, string]} */ ([it, it]),
      );
      const menu = select(choices, {
        "aria-label": `Type of ${label}`,
        onchange: () => this.#types.set(name, menu.value),
      });
      menu.value = this.#types.get(name) ?? type;
      const box = h("input", {
        type: "checkbox",
        "aria-label": `${label} is of the key`,
        checked: this.#key.has(name),
      });
      box.addEventListener("change", () =>
        box.checked ? this.#key.add(name) : this.#key.delete(name),
      );
      const fixed = is_of_families
        ? "any bytes"
        : type || h("span", { class: "badge delete" }, "not in the table");
      const samples = values.map((value) => h("span", { class: "cell" }, shownValue(value)));
      return [label, table_exists || is_of_families ? fixed : menu, box, samples];
    });
    const headings = ["Column", "Type", "Key", "First values"].map((name) => ({ name }));
    const kind = is_of_families ? "table of families" : "typed table";
    const fate = table_exists
      ? `will be added to the ${kind} that exists. A record replaces the row that has its key.`
      : `will make a new ${kind}. Tick the columns of its key in their order, or leave that to the import.`;
    fill(
      this.#columns,
      h(
        "p",
        { class: table_exists ? "notice warning" : "hint" },
        `${counted(records, "record")} ${fate}`,
      ),
      notes.map((note) => h("p", { class: "hint" }, note)),
      grid("Columns", headings, rows),
    );
  }

  async #import() {
    if (!this.#table.value.trim()) return this.#table.reportValidity();
    const looking = this.#looking;
    if (looking !== undefined) {
      await looking;
      if (this.#looking || this.isImporting || this.#stopper.signal.aborted) return;
      // Rows are replaced only once the user has been shown that the table exists.
      if (!this.#preview || this.#preview.table_exists) return;
    }
    const { signal, update } = this.#step("Importing");
    const isShown = (/** @type {string} */ name) =>
      this.#preview?.columns.some((it) => it.name === name);
    const hasTypes = !this.#preview?.table_exists && !this.#preview?.is_of_families;
    const type = [...this.#types]
      .filter(([name]) => hasTypes && isShown(name))
      .map((it) => it.join("="));
    const request = { ...this.#request(), type, key: [...this.#key].filter(isShown) };
    this.#setImporting(true);
    const notes = [];
    try {
      for await (const event of runJob("upload/import", request, signal, update)) {
        if (event.kind === "note") notes.push(h("p", {}, event.text));
        if (event.kind !== "imported") continue;
        const title = h(
          "strong",
          {},
          `Imported ${counted(event.rows, "row")} into ${event.path.slice(1)}`,
        );
        const link = h(
          "a",
          { class: "button primary", href: tableLink(event.path) },
          "Open the table",
        );
        this.#onEnd(notice("good", title, notes, link));
        link.focus();
      }
    } catch (error) {
      this.#report(error);
    }
    this.#setImporting(false);
  }

  /** @param {boolean} value */
  #setImporting(value) {
    this.isImporting = value;
    for (const it of this.#forms) it.disabled = value;
  }
}

/** @returns {import("./main.js").Page} */
export function importPage() {
  const body = h("div", { class: "stack" });
  /** @type {FileImport | undefined} */
  let current;

  /** @param {HTMLElement} [outcome] */
  function reset(outcome) {
    current?.close();
    current = undefined;
    fill(body, outcome, zone);
  }
  /** @param {File | undefined} file */
  function take(file) {
    if (!file || current?.isImporting) return;
    current?.close();
    current = new FileImport(file, reset);
    fill(body, current.element);
    picker.value = "";
    location.hash = "#import";
  }
  /** @type {HTMLInputElement} */
  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange: () => take(picker.files?.[0]),
  });
  const zone = h(
    "div",
    { class: "empty drop" },
    icon("upload"),
    h("h2", {}, "Drop a file here"),
    h(
      "p",
      {},
      "CSV, TSV or JSON Lines, which may be gzipped. You will see its columns and their types before anything is written.",
    ),
    button("Choose a file", () => picker.click(), { class: "primary" }),
    picker,
  );

  // A file may be dropped on any page, where the browser would otherwise leave the console for it.
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files[0]);
    });
  }
  addEventListener("beforeunload", (event) => current?.isImporting && event.preventDefault());
  addEventListener("pagehide", () => current?.close());
  reset();
  const title = h("header", { class: "title" }, h("h1", {}, "Import"));
  return { element: h("section", { class: "document" }, title, body), show() {} };
}
