// Canvases that stay sharp, and are drawn again when their size or the theme changes.
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import { INK } from "./colours";
import { THEME_CHANGED } from "./theme";

export const FONT = '500 11px "Inter Variable", system-ui, sans-serif';
const SHADES = ["text", "muted", "line", "panel", "raised", "accent", "critical"] as const;

/** Sizes are in CSS pixels. */
export interface Surface {
  pen: CanvasRenderingContext2D;
  width: number;
  height: number;
  theme: Record<(typeof SHADES)[number], string>;
}

function prepare(canvas: HTMLCanvasElement): Surface | undefined {
  const { width, height } = canvas.getBoundingClientRect();
  const pen = canvas.getContext("2d");
  if (!pen || width < 1 || height < 1) return undefined;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  const theme = Object.fromEntries(SHADES.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  return { pen, width, height, theme: theme as Surface["theme"] };
}

/** Draws after each render. Gives the canvas's ref, and a way to ask for a drawing in between. */
export function useCanvas(draw: (surface: Surface) => void): [RefObject<HTMLCanvasElement | null>, () => void] {
  const canvas = useRef<HTMLCanvasElement>(null);
  const state = useRef({ draw, frame: 0 }).current;
  state.draw = draw;
  const drawNow = useCallback(() => {
    cancelAnimationFrame(state.frame);
    state.frame = 0;
    const surface = canvas.current && prepare(canvas.current);
    if (surface) state.draw(surface);
  }, []);
  const redraw = useCallback(() => {
    state.frame ||= requestAnimationFrame(drawNow);
  }, []);
  useLayoutEffect(redraw);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(drawNow);
    if (canvas.current) sizes.observe(canvas.current);
    for (const event of [THEME_CHANGED, "resize"]) addEventListener(event, redraw);
    return () => {
      sizes.disconnect();
      for (const event of [THEME_CHANGED, "resize"]) removeEventListener(event, redraw);
    };
  }, []);
  return [canvas, redraw];
}

export function copyOf(canvas: HTMLCanvasElement): OffscreenCanvas {
  const copy = new OffscreenCanvas(canvas.width, canvas.height);
  copy.getContext("2d")?.drawImage(canvas, 0, 0);
  return copy;
}

export const snap = (x: number): number => Math.round(x * devicePixelRatio) / devicePixelRatio;

const widths = new Map<string, number>();

function widthOf(pen: CanvasRenderingContext2D, text: string): number {
  const width = widths.get(text) ?? pen.measureText(text).width;
  widths.set(text, width);
  return width;
}

/** A dotted name, such as a layer's, loses its start. Any other loses its end. */
function fitted(pen: CanvasRenderingContext2D, label: string, room: number): string {
  const whole = widthOf(pen, label);
  if (whole <= room) return label;
  const tail = /^\w+\.(?:\d+\.)*([a-z_][\w.]*)$/i.exec(label)?.[1];
  return tail ? fitted(pen, tail, room) : `${label.slice(0, Math.floor((label.length * (room - 10)) / whole))}…`;
}

/** A filled box with as much of its label as fits. */
export function box(
  pen: CanvasRenderingContext2D,
  [x, y, width, height]: Rectangle,
  colour: string,
  label: string,
  ink = INK,
): void {
  const left = snap(x);
  const drawn = Math.max(1, snap(x + width) - left - (width > 3 ? 1 / devicePixelRatio : 0));
  pen.fillStyle = colour;
  if (width < 8 || height < 8) {
    pen.fillRect(left, y, drawn, height);
    return;
  }
  pen.beginPath();
  pen.roundRect(left, y, drawn, height, 2.5);
  pen.fill();
  const start = Math.max(0, x) + 5;
  const room = x + width - start - 4;
  if (room < 28 || height < 12) return;
  pen.fillStyle = ink;
  pen.fillText(fitted(pen, label, room), start, y + height / 2 + 0.5, room);
}

export type Rectangle = [x: number, y: number, width: number, height: number];

export function outline({ pen, theme }: Surface, [x, y, width, height]: Rectangle, thickness: number): void {
  pen.strokeStyle = theme.text;
  pen.lineWidth = thickness;
  pen.beginPath();
  pen.roundRect(x - 0.5, y - 0.5, Math.max(2, width) + 0.5, height + 1, 3);
  pen.stroke();
}

/** Where the pointer is, within the element that listens. */
export function pointOf(event: MouseEvent): { x: number; y: number; width: number } {
  const { left, top, width } = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top, width };
}
