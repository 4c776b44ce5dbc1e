// The address holds the view: #/PAGE?NAME=VALUE.
import { useEffect, useState } from "preact/hooks";
import { given, holds, isSaved, type Parameters } from "./api";
import type { Contents, Interval, Place } from "./responses";

export interface Route {
  page: string;
  /** Which of the traces that are being compared. */
  trace: number;
  get(name: string): string | undefined;
}

export interface PageProps {
  route: Route;
  contents: Contents;
}

const CHANGED = "routechange";
const lastSeen = new Map<string, Record<string, string>>();

function parse(): [string, Record<string, string>] {
  const [, page, query] = /^#\/([\w-]*)\??(.*)/.exec(location.hash) ?? [];
  return [page ?? "", Object.fromEntries(new URLSearchParams(query))];
}

function current(): Route {
  const [page, parameters] = parse();
  const trace = parameters.trace === "1" ? 1 : 0;
  lastSeen.set(page + trace, parameters);
  return { page, trace, get: (name) => parameters[name] };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const changed = () => setRoute(current());
    for (const event of ["hashchange", CHANGED]) addEventListener(event, changed);
    changed();
  }, []);
  return route;
}

export function link(page: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams(given({ trace: parse()[1].trace, ...parameters })).toString();
  return `#/${page}${query && "?"}${query.replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

/** A page as it was left. */
export function resume(page: string, side: number): string {
  const trace = page === "compare" ? 0 : side;
  return link(page, { ...lastSeen.get(page + trace), trace: trace || undefined });
}

/** This page, with some of its view changed. */
export function amended(changes: Parameters): string {
  const [page, parameters] = parse();
  return link(page, { ...parameters, ...changes });
}

/** Goes there with no new entry in the history. */
export function update(changes: Parameters): void {
  history.replaceState(null, "", amended(changes));
  dispatchEvent(new Event(CHANGED));
}

/** A set that the address holds, and a way to flip some members in or out of it. */
export function setIn(route: Route, name: string): [Set<string>, (...ids: string[]) => void] {
  const ids = new Set(route.get(name)?.split(","));
  const flip = (...flipped: string[]) => {
    const next = [...ids, ...flipped].filter((id) => ids.has(id) !== flipped.includes(id));
    update({ [name]: next.join() || undefined });
  };
  return [ids, flip];
}

/** A parameter of a page as it is, or was left. */
export const valueOn = (page: string, name: string): string | undefined => lastSeen.get(`${page}0`)?.[name];

/** Changes the view of every page, shown or left. */
export function rewrite(changes: (parameters: Record<string, string>) => Parameters): void {
  for (const [page, parameters] of lastSeen) {
    lastSeen.set(page, Object.fromEntries(given({ ...parameters, ...changes(parameters) })));
  }
  update(changes(parse()[1]));
}

export function intervalText({ start, end }: Interval): string {
  return `${Math.round(start)},${Math.round(end)}`;
}

export function parseInterval(text: string | undefined): Interval | undefined {
  const [start = Number.NaN, end = Number.NaN] = (text ?? "").split(",").map(Number);
  return Number.isFinite(start) && Number.isFinite(end) && end > start ? { start, end } : undefined;
}

/** With room on both sides, as a multiple of its length. */
export function around({ start, end }: Interval, room: number): Interval {
  const margin = Math.max(end - start, 100) * room;
  return { start: start - margin, end: end + margin };
}

export const eventText = (place: Pick<Place, "lane" | "position">): string => `${place.lane}.${place.position}`;

const shownTrace = () => parse()[1].trace ?? 0;

export function toEvent(place: Place, trace: number | string = shownTrace()): string {
  const event = holds("event", { trace, lane: place.lane, position: place.position }) ? eventText(place) : undefined;
  return link("timeline", { trace: Number(trace) || undefined, view: intervalText(around(place, 3)), event });
}

/** Lights some events on the timeline: those of a `name`, a `layer`, or a `file` and a `line`. Target.java reads it. */
export const toHits = (target: Parameters): string | undefined => (isSaved ? undefined : link("timeline", target));

export const toInterval = (interval: Interval): string =>
  link("timeline", { view: intervalText(around(interval, 0.1)), span: intervalText(interval) });

export const toLine = (file: string, line: number | string, more: Parameters = {}): string =>
  link("source", { file, line, ...more });

export const toKernel = (kernel: string, more: Parameters = {}): string =>
  link("reports", { name: "kernels", kernel, ...more });

/** The parameters that narrow a question to the page's span, if it has one. */
export function narrowing(route: Route): Parameters {
  const span = parseInterval(route.get("span"));
  return span ? { from: Math.round(span.start), to: Math.round(span.end) } : {};
}
