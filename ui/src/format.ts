// Numbers for people, as the terminal shows them.
import type { Unit, Value } from "./responses";

function scaled(value: number, units: string[]): string {
  let amount = value;
  let unit = 0;
  for (; Math.abs(amount) >= 999.5 && unit < units.length - 1; unit++) amount /= 1000;
  const size = Math.abs(amount);
  return `${fixed(amount, unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const formats: Intl.NumberFormat[] = [];

export function fixed(value: number, decimals: number): string {
  formats[decimals] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return formats[decimals].format(value);
}

export const duration = (ns: number): string => (ns === 0 ? "0" : scaled(ns, ["ns", "µs", "ms", "s"]));
export const bytes = (size: number): string => (size === 0 ? "0" : scaled(size, ["B", "kB", "MB", "GB", "TB", "PB"]));
export const flops = (operations: number): string =>
  scaled(operations, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP", "EFLOP"]);
export const count = (value: number): string => fixed(value, Number.isInteger(value) || Math.abs(value) >= 100 ? 0 : 2);
export const moment = (ns: number): string => `${fixed(ns / 1e9, 6)} s`;
export const percent = (share: number): string => `${fixed(100 * share, 1)}%`;
export const counted = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;
export const signed = (value: number, format: (size: number) => string): string =>
  value === 0 ? "0" : (value > 0 ? "+" : "−") + format(Math.abs(value));
export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
/** Text as it is searched: in lower case, and with no stray spaces. Request.java does the same. */
export const plain = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();
export const sentence = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);

const BY_UNIT: Partial<Record<Unit, (value: number) => string>> = {
  duration,
  time: moment,
  bytes,
  bytes_per_second: (value) => `${bytes(value)}/s`,
  flops,
  flops_per_second: (value) => `${flops(value)}/s`,
  percent: (value) => percent(value / 100),
  count,
};

export function show(unit: Unit, value: Value | undefined): string {
  if (value === null || value === undefined) return "–";
  return typeof value === "number" ? (BY_UNIT[unit] ?? String)(value) : String(value);
}

/** Such as `1.47 G`. */
export function metric(value: number): string {
  const step = Math.max(0, Math.min(5, Math.floor(Math.log10(value * 1.0005) / 3)));
  return `${Number((value / 1000 ** step).toPrecision(3))} ${" kMGTP"[step]}`.trim();
}

/** The least of 1, 2 and 5 times a power of ten that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}

/** A round time, with no more digits than it needs. */
export function roundTime(ns: number): string {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(ns)) / 3)));
  return ns === 0 ? "0" : `${Number((ns / 1000 ** unit).toFixed(9))} ${["ns", "µs", "ms", "s"][unit]}`;
}

export function placeOf({ file, line }: { file: string | null; line: number }): string {
  return file ? baseName(file) + (line > 0 ? `:${line}` : "") : "";
}
