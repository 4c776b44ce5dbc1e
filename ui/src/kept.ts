// Keeps in the address what changes many times a second: a scroll, a zoom, typed text.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Route, update } from "./route";

const PAUSE_MS = 150;
const TYPING_PAUSE_MS = 300;

const pageOf = () => location.hash.split("?")[0];

/**
 * Calls `restore` when the address changes by other means, as by the Back button. Gives the way to write to it, which
 * waits for a pause.
 */
export function useKept(route: Route, name: string, restore: (text: string | undefined) => void) {
  const text = route.get(name);
  const state = useRef({ written: text, timer: 0 }).current;
  useLayoutEffect(() => {
    if (text === state.written) return;
    clearTimeout(state.timer);
    state.written = text;
    restore(text);
  }, [text]);
  useLayoutEffect(() => () => clearTimeout(state.timer), []);
  return (value: () => string | undefined): void => {
    const page = pageOf();
    clearTimeout(state.timer);
    state.timer = window.setTimeout(() => {
      if (page !== pageOf()) return;
      state.written = value();
      update({ [name]: state.written });
    }, PAUSE_MS);
  };
}

/** Gives the box's handler of scrolling. With no route, nothing is kept. */
export function useKeptScroll(route: Route | undefined, name: string, box: RefObject<HTMLElement | null>): () => void {
  const restore = (text: string | undefined) => box.current?.scrollTo({ top: Number(text) || 0 });
  const keep = useKept(route ?? { page: "", trace: 0, get: () => undefined }, name, restore);
  useLayoutEffect(() => {
    if (route?.get(name)) restore(route.get(name));
  }, []);
  return () => route && keep(() => (box.current?.scrollTop ? String(Math.round(box.current.scrollTop)) : undefined));
}

/**
 * Gives the ref for a chosen row, and scrolls to it whenever the choice changes. At first it does not, if the address
 * has the user's own place.
 *
 * @param reveal opens what hides the row
 */
export function useChosenRow(hasPlace: boolean, choice: unknown[], reveal?: () => void) {
  const row = useRef<HTMLTableRowElement>(null);
  const staysPut = useRef(hasPlace);
  useLayoutEffect(() => {
    if (!staysPut.current) {
      reveal?.();
      requestAnimationFrame(() => row.current?.scrollIntoView({ block: "nearest" }));
    }
    staysPut.current = false;
  }, choice);
  return row;
}

/** A value, once it has stopped changing. */
export function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
