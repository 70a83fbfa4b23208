import { call, isOfCategory, release, runJob } from "./api.js";

/** This page's session of the database. It fires "change" when a statement has run in it. */
export class Session extends EventTarget {
  namespace = "/";
  inTransaction = false;
  /** @type {number | undefined} */
  #id;

  constructor() {
    super();
    addEventListener("beforeunload", (event) => this.inTransaction && event.preventDefault());
    addEventListener("pagehide", () => this.#id && release("session/close", { session: this.#id }));
  }

  /**
   * Runs a job in the session, as runJob() does.
   * @param {"run" | "csv"} name
   * @param {object} request
   * @param {AbortSignal} signal
   */
  async *job(name, request, signal) {
    this.#id ??= (await call("session/open", {})).session;
    let hasStarted = false;
    try {
      for await (const event of runJob(
        `session/${name}`,
        { session: this.#id, ...request },
        signal,
      )) {
        hasStarted = true;
        if (event.kind === "session") this.#update(event.namespace, event.in_transaction);
        else yield event;
      }
    } catch (error) {
      if (!hasStarted && isOfCategory(error, "failed_precondition")) {
        this.#id = undefined; // The console no longer has it, as the error says.
        this.#update("/", false);
      }
      throw error;
    }
  }

  /**
   * @param {string} namespace
   * @param {boolean} inTransaction
   */
  #update(namespace, inTransaction) {
    this.namespace = namespace;
    this.inTransaction = inTransaction;
    this.dispatchEvent(new Event("change"));
  }
}
