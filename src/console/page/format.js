// Numbers and times for people.

const whole = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const count = (number) => whole.format(number);

/** @param {number} number */
export const roughly = (number) => compact.format(number);

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} size */
export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.max(0, Math.min(Math.floor(Math.log2(size) / 10), units.length - 1));
  return `${rounded.format(size / 1024 ** power)} ${units[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds === 0) return "0";
  if (seconds < 1e-3) return `${rounded.format(seconds * 1e6)} µs`;
  if (seconds < 1) return `${rounded.format(seconds * 1e3)} ms`;
  if (seconds < 120) return `${rounded.format(seconds)} s`;
  if (seconds < 7200) return `${rounded.format(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${rounded.format(seconds / 3600)} h`;
  return `${rounded.format(seconds / 86400)} days`;
}

/**
 * Starts a message of the database with a capital letter.
 * @param {string} text
 */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Returns a table's name as a statement spells it.
 * @param {string} name
 */
export const sqlName = (name) => `'${name.replaceAll("'", "''")}'`;

/** @param {string} type */
export const isNumeric = (type) => /^(INTEGER|DOUBLE|DECIMAL|NUMBER)/.test(type);
