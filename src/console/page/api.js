// The console's calls, and the shapes of their replies. Every text in those is fit to be shown.

/**
 * @typedef {{id: string, path: string, estimated_rows: number, bytes: number}} TableEntry
 * @typedef {{namespaces: string[], tables: TableEntry[]}} Tree
 * @typedef {{name: string, type: string, key_position: number, not_null: boolean,
 *   is_counter: boolean, max_versions: number, ttl_seconds: number, group: string,
 *   has_gc_rules: boolean, is_aggregate: boolean, has_value_index: boolean,
 *   has_qualifier_index: boolean}} Family
 * @typedef {{name: string, is_typed: boolean, change_stream_seconds: number, columns: Family[],
 *   indexes: {name: string, definition: string}[], definition: string}} Schema
 *
 * A column of a result, whose values are at the position `at` of each row.
 * @typedef {{name: string, type: string, at: number}} Column
 * @typedef {(string | null | undefined)[]} Row
 * @typedef {{kind: "rows", columns: Column[], rows: Row[], lacks_columns: boolean,
 *   is_last: boolean}} RowsEvent
 * @typedef {{kind: "done", statement: string, rows?: number, changed_rows?: number,
 *   written_cells?: number, lines?: string[], is_plan?: boolean, warning?: string,
 *   next_page?: string}} DoneEvent
 * @typedef {{kind: "failed", before: string, after: string, has_place: boolean}} FailedEvent
 * @typedef {{kind: "preview", records: number, table_exists: boolean, is_of_families: boolean,
 *   columns: {name: string, label: string, type: string, values: Row}[]}} PreviewEvent
 * @typedef {RowsEvent | DoneEvent | FailedEvent | PreviewEvent
 *   | {kind: "session", namespace: string, in_transaction: boolean}
 *   | {kind: "query", statement: string}
 *   | {kind: "bytes", base64: string}
 *   | {kind: "note", text: string}
 *   | {kind: "imported", rows: number, path: string}} JobEvent
 * @typedef {{done: number, total: number}} Progress
 */

/** A call or a job has failed. The categories are the database's, and "unreachable". */
export class CallError extends Error {
  /** @param {{message: string, category: string}} cause */
  constructor({ message, category }) {
    super(message);
    this.category = category;
  }
}

/**
 * @param {unknown} error
 * @param {string} category
 */
export function isOfCategory(error, category) {
  return error instanceof CallError && error.category === category;
}

// The token leaves the address bar, where it would be copied with a link or be seen on a shared
// screen. It is of use only while this console has the port, so other tabs may find it in storage.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}
const authorization = `Bearer ${encodeURIComponent(localStorage.getItem("token") ?? "")}`;

const UNREACHABLE = {
  message: "The console does not answer. Start colonnade console again, and open its new link.",
  category: "unreachable",
};
const STALE_LINK = {
  message: "This page lacks the console's token. Open the link that colonnade console has printed.",
  category: "unreachable",
};

/**
 * @param {number} status
 * @param {any} reply
 */
function checked(status, reply) {
  if (status === 401) throw new CallError(STALE_LINK);
  if (status !== 200) throw new CallError(reply?.error ?? UNREACHABLE);
  return reply;
}

/**
 * Makes a call, which is a GET if it has no request.
 * @param {string} name
 * @param {object} [request]
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function call(name, request, options) {
  const post = request && { method: "POST", body: JSON.stringify(request) };
  const response = await fetch(`/api/${name}`, { headers: { authorization }, ...post, ...options })
    .then(async (it) => ({ status: it.status, reply: await it.json() }))
    .catch(() => ({ status: 0, reply: null }));
  return checked(response.status, response.reply);
}

/**
 * Makes a call that lets go of something, even while the page closes. If that fails, there is
 * nothing left to let go of.
 * @param {string} name
 * @param {object} request
 */
export function release(name, request) {
  call(name, request, { keepalive: true }).catch(() => {});
}

/**
 * Sends a file, and returns its number. Unlike fetch(), XMLHttpRequest tells of the progress.
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} onProgress
 * @returns {Promise<number>}
 */
export async function upload(file, signal, onProgress) {
  const request = new XMLHttpRequest();
  request.open("POST", "/api/upload");
  request.setRequestHeader("Authorization", authorization);
  request.setRequestHeader("Content-Type", "application/octet-stream");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => onProgress({ done: loaded, total });
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  if (signal.aborted) throw new CallError({ message: "cancelled", category: "cancelled" });
  return checked(request.status, request.response).upload;
}

/**
 * Starts a job, and yields its events. The job waits while the caller does, so a large result comes
 * only as far as it is read. It is cancelled by the signal, and when the page closes.
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} [onProgress]
 * @returns {AsyncGenerator<JobEvent, void>}
 */
export async function* runJob(name, request, signal, onProgress) {
  const { job } = await call(name, request);
  const cancel = () => release("job/cancel", { job });
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  addEventListener("pagehide", cancel);
  let hasEnded = false;
  try {
    while (!hasEnded) {
      const news = await call("job/take", { job });
      hasEnded = news.has_ended;
      if (news.progress) onProgress?.(news.progress);
      yield* news.events;
      if (news.error) throw new CallError(news.error);
    }
  } finally {
    if (!hasEnded) cancel(); // A page that closes may fail its call before it hears of that.
    signal.removeEventListener("abort", cancel);
    removeEventListener("pagehide", cancel);
  }
}
