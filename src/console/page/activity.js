// Samples what the server is doing, for as long as the console is open.

import { call } from "./api.js";

/**
 * @typedef {{id: number, text: string, seconds: number, rows: number, owner: string}} Query
 * @typedef {{health: {level: number, text: string}, has_server: boolean, queries: Query[],
 *   metrics: string | null}} Report
 *
 * The metrics at one moment. Those of calls are totals since the server's start, and `buckets` has
 * how many have taken up to each number of seconds.
 * @typedef {{time: number, gauges: Map<string, number>, calls: number, failures: number,
 *   buckets: Map<number, number>}} Sample
 */

const KEPT_MS = 10 * 60_000;

/** The calls by which a console watches a server, which would hide how idle that is. */
const WATCHING = /method="(status|db_metrics|db_queries|db_report_queries|tbl_read_changes)"/;

/**
 * Reads Prometheus's text format, and adds up all methods.
 * @param {string} text
 * @returns {Sample}
 */
function sampleOf(text) {
  /** @type {Sample} */
  const sample = { time: Date.now(), gauges: new Map(), calls: 0, failures: 0, buckets: new Map() };
  for (const [, name = "", labels = "", number] of text.matchAll(
    /^colonnade_(\w+)(\{.*\})? (\S+)$/gm,
  )) {
    const value = Number(number);
    if (WATCHING.test(labels)) continue;
    if (!labels) sample.gauges.set(name, value);
    if (name === "call_seconds_count") sample.calls += value;
    if (name === "call_failures_total") sample.failures += value;
    if (name === "call_seconds_bucket") {
      const bound = Number(/le="(.*?)"/.exec(labels)?.[1]?.replace("Inf", "Infinity"));
      sample.buckets.set(bound, (sample.buckets.get(bound) ?? 0) + value);
    }
  }
  return sample;
}

/**
 * Returns the seconds within which that share of the calls between two samples has ended, or NaN
 * without any. As Prometheus does, it takes the calls of a bucket to be spread evenly.
 * @param {Sample} before
 * @param {Sample} after
 * @param {number} share
 */
export function latency(before, after, share) {
  const rank = share * (after.calls - before.calls);
  let [lower, below] = [0, 0];
  for (const [bound, total] of rank > 0 ? after.buckets : []) {
    const within = total - (before.buckets.get(bound) ?? 0);
    if (within >= rank)
      return bound === Infinity
        ? lower
        : lower + ((bound - lower) * (rank - below)) / (within - below);
    [lower, below] = [bound, within];
  }
  return Number.NaN;
}

/** It fires "sample" after each attempt. */
export class Activity extends EventTarget {
  /** @type {Report | undefined} */
  latest;
  /** Why the last attempt has failed, if it has. @type {unknown} */
  error;
  /** @type {Sample[]} */
  samples = [];
  /** While this returns true it samples each second, and otherwise every five. */
  isWatched = () => false;
  #lastAttempt = 0;
  #isAsking = false;

  constructor() {
    super();
    this.refresh();
    setInterval(
      () => (this.isWatched() || Date.now() - this.#lastAttempt > 4500) && this.refresh(),
      1000,
    );
  }

  async refresh() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    this.#lastAttempt = Date.now();
    try {
      this.latest = /** @type {Report} */ (await call("activity"));
      this.error = undefined;
      if (this.latest.metrics !== null) this.#add(sampleOf(this.latest.metrics));
    } catch (error) {
      this.error = error;
    }
    this.#isAsking = false;
    this.dispatchEvent(new Event("sample"));
  }

  /** @param {Sample} sample */
  #add(sample) {
    // The totals of a server that has been restarted begin anew.
    const uptime = (/** @type {Sample} */ it) => it.gauges.get("uptime_seconds") ?? 0;
    const isKept = (/** @type {Sample} */ it) => it.time > sample.time - KEPT_MS;
    const last = this.samples.at(-1);
    if (last && sample.time - last.time < 500) return; // A rate over so short a time is noise.
    this.samples =
      last && uptime(last) > uptime(sample) ? [sample] : [...this.samples.filter(isKept), sample];
  }
}
