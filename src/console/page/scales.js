// The axes of charts: which values get a tick, and what those say.

/** @typedef {{at: number, label: string}} Tick */

/** @param {number} value */
const finite = (value) => Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE));

/**
 * Returns the least of 1, 2 or 5 times a power of ten that is at least `rough`.
 * @param {number} rough
 */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * Returns the multiples of a step, from the last that is at most `low` to the first that is at
 * least `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
function multiples(low, high, step) {
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, at) =>
    finite((first + at) * step),
  );
}

/**
 * Returns about `wanted` round numbers, and at least two, that enclose a range.
 * @param {number} low
 * @param {number} high
 * @param {number} wanted
 * @param {{format?: (value: number) => string, unit?: number}} [style] They are round in the unit.
 * @returns {Tick[]}
 */
export function numberTicks(low, high, wanted, { format, unit = 1 } = {}) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low <= Math.max(size * 1e-12, 1e-300)) {
    const margin = size > 1e-290 ? size / 2 : 1;
    return numberTicks(size === 0 ? 0 : finite(low - margin), finite(high + margin), wanted, {
      format,
      unit,
    });
  }
  const step = finite(roundStep((high / wanted - low / wanted) / unit) * unit);
  const digits = Math.ceil(Math.log10(size / step)) + 1;
  const notation =
    size >= 1e15 || size < 1e-4 ? "scientific" : size >= 1e4 && digits < 5 ? "compact" : "standard";
  const plain = new Intl.NumberFormat("en", {
    notation,
    maximumSignificantDigits: Math.min(Math.max(digits, 2), 21),
    useGrouping: "min2", // A year has no comma.
  });
  return multiples(low, high, step).map((at) => ({ at, label: (format ?? plain.format)(at || 0) }));
}

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 60e3, 3600e3, 86400e3];
const TIME_STEPS = [
  ...[1, 10, 100, 500],
  ...[1, 2, 5, 10, 15, 30].map((it) => it * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((it) => it * MINUTE),
  ...[1, 2, 3, 6, 12].map((it) => it * HOUR),
  ...[1, 2, 7, 14].map((it) => it * DAY),
];

/**
 * Returns up to about `wanted` round times within a range, which is in milliseconds of UTC.
 * @param {number} low
 * @param {number} high
 * @param {number} wanted
 * @returns {Tick[]}
 */
export function timeTicks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const step = rough === 0 ? undefined : TIME_STEPS.find((it) => it >= rough);
  const iso = (/** @type {number} */ time) => new Date(time).toISOString().replace("T", " ");
  if (rough === 0) return [{ at: low, label: iso(low).slice(0, 16) }];
  const isWithin = (/** @type {number} */ at) => at >= low && at <= high;
  if (step) {
    const label = (/** @type {number} */ at) =>
      at % DAY === 0
        ? iso(at).slice(0, 10)
        : iso(at).slice(11, step < SECOND ? 23 : step < MINUTE ? 19 : 16);
    return multiples(low, high, step)
      .filter(isWithin)
      .map((at) => ({ at, label: label(at) }));
  }
  const months =
    [1, 2, 3, 6].find((it) => it * 30 * DAY >= rough) ??
    12 * roundStep(Math.max(1, rough / (365 * DAY)));
  const monthOf = (/** @type {number} */ at) =>
    new Date(at).getUTCFullYear() * 12 + new Date(at).getUTCMonth();
  return multiples(monthOf(low), monthOf(high), months)
    .map((month) => new Date(0).setUTCFullYear(0, month))
    .filter(isWithin)
    .map((at) => ({ at, label: iso(at).slice(0, months < 12 ? 7 : 4) }));
}
