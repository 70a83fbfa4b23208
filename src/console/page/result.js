/** The console sends rows in parts of up to 1,000, or 1 MiB. */
const PARTS_READ_AHEAD = 10;

/** What a script has given so far. Its rows are fetched only as far as someone asks for them. */
export class Result {
  /** The statements that have run to their end. @type {import("./api.js").DoneEvent[]} */
  finished = [];
  /** The last statement, if that is a query. */
  query = "";
  /** @type {import("./api.js").Column[]} */
  columns = [];
  /** @type {import("./api.js").Row[]} */
  rows = [];
  /** How many parts of the rows have come. Even a query without rows has one. */
  parts = 0;
  /** Whether all have. */
  isWhole = false;
  /** Whether it has more columns than the console shows. */
  lacksColumns = false;
  /** Why the script has ended early, if it has. @type {unknown} */
  error;
  /** @type {import("./api.js").FailedEvent | undefined} */
  failed;

  #events;
  #onWaiting;
  #hasEnded = false;
  /** The event that is being fetched, if any. @type {Promise<void> | undefined} */
  #next;

  /**
   * @param {AsyncGenerator<import("./api.js").JobEvent, void>} events
   * @param {(isWaiting: boolean) => void} onWaiting Is told when a wait for the script starts or ends.
   */
  constructor(events, onWaiting) {
    this.#events = events;
    this.#onWaiting = onWaiting;
  }

  /**
   * Waits until it has so many rows, or until the script has ended. It never throws.
   * @param {number} rows
   */
  load(rows) {
    return this.#loadUntil(() => this.rows.length >= rows);
  }

  /** Waits for as many rows as are cheap to hold, which for most results are all. */
  readAhead() {
    return this.#loadUntil(() => this.parts >= PARTS_READ_AHEAD);
  }

  /** @param {() => boolean} isEnough */
  async #loadUntil(isEnough) {
    // The last rows are followed by the statement's summary.
    while (!this.#hasEnded && (this.isWhole || !isEnough())) {
      this.#next ??= this.#takeEvent();
      await this.#next;
    }
  }

  async #takeEvent() {
    this.#onWaiting(true);
    try {
      const { value: event } = await this.#events.next();
      if (event) this.#add(event);
      this.#hasEnded = !event;
    } catch (error) {
      this.error = error;
      this.#hasEnded = true;
    }
    this.#next = undefined;
    this.#onWaiting(false);
  }

  /** @param {import("./api.js").JobEvent} event */
  #add(event) {
    if (event.kind === "done") this.finished.push(event);
    if (event.kind === "failed") this.failed = event;
    if (event.kind === "query") this.query = event.statement;
    if (event.kind !== "rows") return;
    this.parts++;
    this.columns = event.columns;
    this.rows.push(...event.rows);
    this.isWhole = event.is_last;
    this.lacksColumns = event.lacks_columns;
  }
}
