// The wheel and the held keys that move a viewport.
import { useEffect } from "preact/hooks";
import { pointOf } from "../canvas";
import { isShortcut } from "../keys";
import type { Viewport } from "./viewport";

const PIXELS_A_LINE = 30;

/** The wheel and a pinch zoom; sideways, or with Shift, the wheel pans. */
export function turnWheel(event: WheelEvent, viewport: Viewport): void {
  event.preventDefault();
  const { x, width } = pointOf(event);
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_A_LINE;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    viewport.pan(((event.deltaX || event.deltaY) * unit) / width);
  } else {
    const isPinch = event.ctrlKey && Math.abs(event.deltaY) < 40;
    viewport.zoom(Math.exp(event.deltaY * unit * (isPinch ? 0.012 : 0.003)), x / width);
  }
}

/** By place on the keyboard, so that they form a cross in any layout. */
const MOVES: Record<string, (viewport: Viewport, seconds: number) => void> = {
  KeyW: (viewport, seconds) => viewport.zoom(Math.exp(-4 * seconds)),
  KeyS: (viewport, seconds) => viewport.zoom(Math.exp(4 * seconds)),
  KeyA: (viewport, seconds) => viewport.pan(-1.2 * seconds),
  KeyD: (viewport, seconds) => viewport.pan(1.2 * seconds),
};

export function useHeldKeys(viewport: Viewport): void {
  useEffect(() => {
    const held = new Set<string>();
    let frame = 0;
    let last = 0;
    const move = () => {
      const now = performance.now();
      for (const code of held) MOVES[code]?.(viewport, Math.min(0.1, (now - last) / 1000));
      last = now;
      frame = held.size > 0 ? requestAnimationFrame(move) : 0;
    };
    const stop = new AbortController();
    const options = { signal: stop.signal };
    addEventListener(
      "keydown",
      (event) => {
        if (!MOVES[event.code] || !isShortcut(event) || held.has(event.code)) return;
        held.add(event.code);
        // A tap moves too, however short.
        last = performance.now() - 30;
        cancelAnimationFrame(frame);
        move();
      },
      options,
    );
    addEventListener("keyup", (event) => held.delete(event.code), options);
    addEventListener("blur", () => held.clear(), options);
    return () => {
      stop.abort();
      held.clear();
    };
  }, [viewport]);
}
