// Draws the timeline's canvas: the ruler, the rows, and over them the selection.

import { outline, type Rectangle, type Surface, snap } from "../canvas";
import { duration, roundStep, roundTime } from "../format";
import type { Address, Details, Interval, Place } from "../responses";
import { type Paint, paintLane, scaleOf } from "./paintLane";
import type { Pictures } from "./picture";
import { type Row, type Rows, RULER, stripOf, stripsOf, topOf, visibleRows } from "./rows";

const TICK_GAP = 110;

export interface Scene {
  view: Interval;
  /** The time that the ruler calls 0. */
  origin: number;
  rows: Rows;
  scroll: number;
  pictures: Pictures;
  hits: Pictures | undefined;
  critical: boolean;
  span: Interval | undefined;
  selected: Details | undefined;
  hovered: (Interval & Address) | undefined;
}

/** Round times across a view. Far into a trace they count from a round base, which is given too. */
export function ticksOf(view: Interval, width: number): { base: number; ticks: number[] } {
  const step = roundStep(((view.end - view.start) * TICK_GAP) / width);
  const coarse = 10 ** Math.ceil(Math.log10(view.end - view.start) + 0.5);
  const base = view.start > step * 2e3 ? Math.floor(view.start / coarse) * coarse : 0;
  const ticks: number[] = [];
  for (let time = Math.ceil(view.start / step) * step; time <= view.end; time += step) ticks.push(time);
  return { base, ticks };
}

function paintRow(paint: Paint, scene: Scene, row: Row, gridLines: number[]): void {
  const { pen, width, theme } = paint.surface;
  const top = topOf(row, scene.scroll);
  pen.fillStyle = row.track ? theme.panel : theme.raised;
  pen.fillRect(0, top, width, row.height);
  pen.fillStyle = theme.line;
  if (!row.track) pen.fillRect(0, top, width, 1);
  pen.globalAlpha = 0.55;
  for (const x of gridLines) pen.fillRect(x, top, 1, row.height);
  pen.globalAlpha = 1;
  const { hits } = scene;
  for (const strip of stripsOf(row, scene.scroll)) {
    paintLane(paint, strip, scene.pictures.cells(strip.lane, scene.view));
    if (hits) paintLane({ ...paint, names: hits.names, light: "hits" }, strip, hits.cells(strip.lane, scene.view));
  }
  if (scene.critical && (row.track ? row.track.kind !== "counter" : row.group.icon === "thread"))
    paintCritical(paint.surface, scene, row, row.track?.critical ?? null);
}

/** Veils what is off the critical path, and underlines what is on it. */
function paintCritical({ pen, width, theme }: Surface, scene: Scene, row: Row, lane: number | null): void {
  const x = scaleOf(scene.view, width);
  const top = topOf(row, scene.scroll);
  let veiledFrom = 0;
  const veil = (until: number) => {
    // A search has dimmed the rest already.
    pen.globalAlpha = scene.hits ? 0 : 0.72;
    pen.fillStyle = row.track ? theme.panel : theme.raised;
    if (until > veiledFrom) pen.fillRect(veiledFrom, top, until - veiledFrom, row.height);
  };
  for (const cell of lane === null ? [] : scene.pictures.cells(lane, scene.view)) {
    const left = snap(x(cell.start));
    const right = Math.max(left + 0.5, snap(x(cell.end)));
    veil(left);
    pen.globalAlpha = 1;
    pen.fillStyle = theme.critical;
    if (row.track?.kind === "ops" || row.track?.kind === "calls")
      pen.fillRect(left, top + row.height - 3, right - left, 3);
    veiledFrom = Math.max(veiledFrom, right);
  }
  veil(width);
  pen.globalAlpha = 1;
}

function rectangleOf(surface: Surface, scene: Scene, event: Interval & Address): Rectangle | undefined {
  const strip = stripOf(scene.rows, event.lane, scene.scroll);
  const x = scaleOf(scene.view, surface.width);
  return strip && [x(event.start), strip.y, x(event.end) - x(event.start), strip.height];
}

function paintArrow(surface: Surface, scene: Scene, call: Place, operation: Place): void {
  const { pen, theme } = surface;
  const from = rectangleOf(surface, scene, call);
  const to = rectangleOf(surface, scene, operation);
  if (!from || !to) return;
  const up = Math.sign(from[1] - to[1]);
  const [x0, y0] = [from[0] + Math.min(from[2] / 2, 12), from[1] + (up > 0 ? 0 : from[3])];
  const [x1, y1] = [to[0] + Math.min(to[2] / 2, 12), to[1] + (up > 0 ? to[3] + 1 : -1)];
  const middle = (y0 + y1) / 2;
  const curve = new Path2D(`M${x0} ${y0}C${x0} ${middle} ${x1} ${middle} ${x1} ${y1 + 6 * up}`);
  for (const [colour, thickness] of [
    [theme.panel, 4],
    [theme.text, 1.5],
  ] as const) {
    pen.strokeStyle = colour;
    pen.lineWidth = thickness;
    pen.stroke(curve);
  }
  pen.fillStyle = theme.text;
  pen.fill(new Path2D(`M${x1} ${y1}l-4.5 ${8 * up}h9z`));
  outline(surface, from, 1);
  outline(surface, to, 1);
}

function paintSpan({ pen, width, height, theme }: Surface, view: Interval, span: Interval): void {
  const x = scaleOf(view, width);
  const [left, right] = [snap(x(span.start)), snap(x(span.end))];
  if (right < 0 || left > width) return;
  pen.fillStyle = theme.accent;
  pen.globalAlpha = 0.1;
  pen.fillRect(left, 0, right - left, height);
  pen.globalAlpha = 1;
  for (const edge of [left, right]) pen.fillRect(edge - 0.5, 0, 1, height);
  pen.fillRect(left, RULER / 2 - 0.5, right - left, 1);
  const label = duration(span.end - span.start);
  const size = pen.measureText(label).width + 14;
  const middle = (Math.max(0, left) + Math.min(width, right)) / 2;
  pen.beginPath();
  pen.roundRect(middle - size / 2, 4, size, RULER - 8, 9);
  pen.fill();
  pen.fillStyle = theme.panel;
  pen.fillText(label, middle - size / 2 + 7, RULER / 2 + 0.5);
}

/** Gives the time that the ruler's labels count from. */
export function paintTimeline(surface: Surface, scene: Scene): number {
  const { pen, width, height, theme } = surface;
  const { view, rows, selected, origin } = scene;
  const x = scaleOf(view, width);
  const { base, ticks } = ticksOf({ start: view.start - origin, end: view.end - origin }, width);
  const gridLines = ticks.map((time) => Math.round(x(time + origin)));
  const shown = visibleRows(rows, scene.scroll, height);
  const lanes = shown.flatMap((row) => [
    ...stripsOf(row, scene.scroll)
      .filter((strip) => strip.y < height && strip.y > 0)
      .map((strip) => strip.lane),
    ...(scene.critical && typeof row.track?.critical === "number" ? [row.track.critical] : []),
  ]);
  for (const pictures of [scene.pictures, scene.hits]) pictures?.want([...new Set(lanes)], view, width);
  const paint: Paint = { surface, view, names: scene.pictures.names, light: scene.hits && "dimmed" };
  for (const row of shown) paintRow(paint, scene, row, gridLines);

  const hovered = scene.hovered && rectangleOf(surface, scene, scene.hovered);
  if (hovered) outline(surface, hovered, 1);
  if (selected) {
    if (selected.launch) paintArrow(surface, scene, selected.launch, selected.place);
    for (const operation of selected.launched) paintArrow(surface, scene, selected.place, operation);
    const rectangle = rectangleOf(surface, scene, selected.place);
    if (rectangle) outline(surface, rectangle, 2);
  }

  pen.fillStyle = theme.panel;
  pen.fillRect(0, 0, width, RULER);
  ticks.forEach((time, i) => {
    pen.fillStyle = theme.line;
    pen.fillRect(gridLines[i] ?? 0, 7, 1, RULER - 7);
    pen.fillStyle = theme.muted;
    const label = (base ? "+" : "") + roundTime(time - base);
    const left = (gridLines[i] ?? 0) + 5;
    if (left + pen.measureText(label).width < width) pen.fillText(label, left, RULER / 2 + 1);
  });
  if (scene.span) paintSpan(surface, view, scene.span);
  return base;
}
