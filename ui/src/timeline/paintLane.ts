// Draws one lane: boxes for events that are wide enough, and a column of pixels for the rest.
import type { Stretch } from "../answers";
import { box, type Rectangle, type Surface } from "../canvas";
import { colourOf } from "../colours";
import { type Cell, type Name, NOTABLE, UNFINISHED } from "./picture";
import type { Strip } from "./rows";

const NARROWEST_BOX = 1.5;
const DIMMED = 0.16;

/** Turns times into pixels, kept near the canvas so that huge boxes stay exact. */
export function scaleOf(view: Stretch, width: number): (time: number) => number {
  const perNs = width / (view.end - view.start);
  return (time) => Math.max(-10, Math.min(width + 10, (time - view.start) * perNs));
}

export interface Paint {
  surface: Surface;
  view: Stretch;
  names: Map<number, Name>;
  /** While searching, the names that stay bright. */
  matches: Set<number> | undefined;
}

/** Calls back with each column of pixels that a cell touches, and the share of that column which its events fill. */
function spread(
  cell: Cell,
  x: (time: number) => number,
  width: number,
  visit: (column: number, filled: number) => void,
): void {
  const [left, right] = [x(cell.start), x(cell.end)];
  const density = cell.end > cell.start ? cell.amount / (cell.end - cell.start) : 1;
  for (let column = Math.max(0, Math.floor(left)); column < width && (column < right || column <= left); column++) {
    visit(column, density * (Math.min(right, column + 1) - Math.max(left, column)));
  }
}

function paintEvents({ surface, view, names, matches }: Paint, strip: Strip, cells: Cell[]): void {
  const { pen, width, theme } = surface;
  const x = scaleOf(view, width);
  const filled = new Float32Array(Math.ceil(width));
  const leaders: (Cell | undefined)[] = new Array(filled.length);
  const rank = (cell: Cell) => cell.amount + (cell.flags & NOTABLE ? 1e15 : 0) + (matches?.has(cell.name) ? 2e15 : 0);
  const isIdle = strip.row.track?.kind === "idle";
  const brightness = (cell: Cell) => (matches && !matches.has(cell.name) ? DIMMED : 1);
  for (const cell of cells) {
    const [left, right] = [x(cell.start), x(cell.end)];
    const name = names.get(cell.name);
    if (name && cell.count === 1 && right - left >= NARROWEST_BOX) {
      const unfinished = cell.flags & UNFINISHED;
      pen.globalAlpha = brightness(cell) * (unfinished ? 0.6 : 1);
      const label = unfinished ? `${name.label} (never finished)` : name.label;
      const rectangle: Rectangle = [left, strip.y, right - left, strip.height];
      if (strip.row.track) {
        box(pen, rectangle, name.colour, label);
      } else {
        // A heading's boxes are only tinted, so that the work under them stands out.
        box(pen, rectangle, `${name.colour}48`, label, theme.text);
        box(pen, [left, strip.y + strip.height - 2, right - left, 2], name.colour, "");
      }
      continue;
    }
    spread(cell, x, width, (column, share) => {
      filled[column] = (filled[column] ?? 0) + share;
      const leader = leaders[column];
      if (!leader || rank(cell) > rank(leader)) leaders[column] = cell;
    });
  }
  let marked = -Infinity;
  leaders.forEach((cell, column) => {
    if (!cell) return;
    const stands = cell.flags & NOTABLE || matches?.has(cell.name);
    pen.globalAlpha =
      brightness(cell) *
      (stands || isIdle ? 1 : Math.min(strip.row.track ? 1 : 0.5, 0.4 + 0.7 * (filled[column] ?? 0)));
    pen.fillStyle = names.get(cell.name)?.colour ?? theme.muted;
    // Nearly every kernel follows a tiny gap, so gaps are only as tall as their share of the time.
    const height = isIdle && !stands ? Math.max(1, Math.min(1, filled[column] ?? 0) * strip.height) : strip.height;
    pen.fillRect(column, strip.y + strip.height - height, 1, height);
    if (cell.flags & NOTABLE && column > marked + 8 && strip.height > 8) {
      marked = column;
      pen.fillStyle = theme.text;
      pen.fill(new Path2D(`M${column - 2.5} ${strip.y - 2}h6l-3 4z`));
    }
  });
  pen.globalAlpha = 1;
}

/** An area under levels from 0 to 1, one for each column. */
function paintLevels({ pen }: Surface, strip: Strip, levels: Float32Array, colour: string): void {
  const floor = strip.y + strip.height;
  const area = new Path2D(`M-2 ${floor}`);
  levels.forEach((level, column) => {
    const y = floor - (level > 0 ? Math.max(1, Math.min(1, level) * (strip.height - 1)) : 0);
    area.lineTo(column, y);
    area.lineTo(column + 1, y);
  });
  area.lineTo(levels.length + 2, floor);
  const fade = pen.createLinearGradient(0, strip.y, 0, floor);
  fade.addColorStop(0, colour + (strip.row.track ? "48" : "d0"));
  fade.addColorStop(1, colour + (strip.row.track ? "10" : "70"));
  pen.fillStyle = fade;
  pen.fill(area);
  pen.strokeStyle = colour;
  pen.lineWidth = 1;
  if (strip.row.track) pen.stroke(area);
}

export function paintLane(paint: Paint, strip: Strip, cells: Cell[]): void {
  const { surface } = paint;
  const { track, group } = strip.row;
  const x = scaleOf(paint.view, surface.width);
  if (track ? track.kind !== "counter" : group.icon !== "gpu") {
    paintEvents(paint, strip, cells);
    return;
  }
  const levels = new Float32Array(Math.ceil(surface.width));
  for (const cell of cells) {
    spread(cell, x, surface.width, (column, filled) => {
      const level = levels[column] ?? 0;
      levels[column] = track ? Math.max(level, cell.amount / (track.peak || 1)) : level + filled;
    });
  }
  paintLevels(surface, strip, levels, colourOf(track ? "counter" : "busy"));
}
