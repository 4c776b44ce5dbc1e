// Draws one lane: boxes for events that are wide enough, and a column of pixels for the rest.

import { box, type Rectangle, type Surface } from "../canvas";
import { colourOf } from "../colours";
import type { Interval } from "../responses";
import { type Cell, type Name, NOTABLE, UNFINISHED } from "./picture";
import type { Strip } from "./rows";

const NARROWEST_BOX = 1.5;
const DIMMED = 0.16;
const STRIPE_PITCH = 8;

/** Turns times into pixels, kept near the canvas so that huge boxes stay exact. */
export function scaleOf(view: Interval, width: number): (time: number) => number {
  const perNs = width / (view.end - view.start);
  return (time) => Math.max(-10, Math.min(width + 10, (time - view.start) * perNs));
}

export interface Paint {
  surface: Surface;
  view: Interval;
  names: Map<number, Name>;
  /** While searching, all is dimmed, and then the hits are drawn over it. */
  light?: "dimmed" | "hits" | undefined;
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

/** Events too narrow for a box: for each column of pixels, the one that stands for it, and how full it is. */
interface Columns {
  leaders: (Cell | undefined)[];
  filled: Float32Array;
}

const scratch = new OffscreenCanvas(1, 1);

/** As one row of pixels, stretched: a rectangle for each column would take most of a frame's time. */
function paintColumns({ surface: { pen }, names, light }: Paint, strip: Strip, { leaders, filled }: Columns): void {
  const row = new ImageData(filled.length, 1);
  const pixels = new DataView(row.data.buffer);
  leaders.forEach((cell, column) => {
    if (!cell) return;
    const stands = light ? light === "hits" : cell.flags & NOTABLE;
    const density = Math.min(strip.row.track ? 1 : 0.5, 0.4 + 0.7 * (filled[column] ?? 0));
    const opacity = stands ? 1 : density * (light ? DIMMED : 1);
    pixels.setUint32(4 * column, (names.get(cell.name)?.rgb ?? 0) * 256 + Math.round(255 * opacity));
  });
  if (scratch.width !== row.width) scratch.width = row.width;
  scratch.getContext("2d", { willReadFrequently: true })?.putImageData(row, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(scratch, 0, strip.y, row.width, strip.height);
}

/** Nearly every kernel follows a tiny gap, so narrow gaps are only as tall as their share of the time. */
function paintGaps({ surface: { pen }, names, light }: Paint, strip: Strip, { leaders, filled }: Columns): void {
  leaders.forEach((cell, column) => {
    if (!cell) return;
    const height = Math.max(1, Math.min(1, filled[column] ?? 0) * strip.height);
    pen.globalAlpha = light === "dimmed" ? DIMMED : 1;
    pen.fillStyle = names.get(cell.name)?.colour ?? "";
    pen.fillRect(column, strip.y + strip.height - height, 1, height);
  });
  pen.globalAlpha = 1;
}

function paintMarks({ pen, theme }: Surface, strip: Strip, { leaders }: Columns): void {
  let marked = -Infinity;
  pen.fillStyle = theme.text;
  leaders.forEach((cell, column) => {
    if (!cell || !(cell.flags & NOTABLE) || column <= marked + 8) return;
    marked = column;
    pen.fill(new Path2D(`M${column - 2.5} ${strip.y - 2}h6l-3 4z`));
  });
}

/** Stripes say that the box's length is only how long its work might have run. They leave the label clear. */
function hatch(pen: CanvasRenderingContext2D, [x, y, width, height]: Rectangle, label: string): void {
  const clear = height < 12 ? x : Math.max(0, x) + pen.measureText(label).width + 10;
  const stripes = new Path2D();
  for (let foot = clear; foot + height < x + width; foot += STRIPE_PITCH) {
    stripes.moveTo(foot, y + height);
    stripes.lineTo(foot + height, y);
  }
  pen.strokeStyle = "#ffffffa0";
  pen.lineWidth = 2;
  pen.stroke(stripes);
}

function paintBox(
  { surface: { pen, theme }, names, light }: Paint,
  strip: Strip,
  cell: Cell,
  left: number,
  width: number,
): void {
  const { label = "", colour = "" } = names.get(cell.name) ?? {};
  const unfinished = cell.flags & UNFINISHED;
  const rectangle: Rectangle = [left, strip.y, width, strip.height];
  pen.globalAlpha = light === "dimmed" ? DIMMED : 1;
  if (strip.row.track) {
    const text = unfinished ? `${label} (never finished)` : label;
    box(pen, rectangle, colour, text);
    if (unfinished) hatch(pen, rectangle, text);
  } else {
    // A heading's boxes are only tinted, so that the work under them stands out.
    box(pen, rectangle, `${colour}48`, label, theme.text);
    box(pen, [left, strip.y + strip.height - 2, width, 2], colour, "");
  }
}

function paintEvents(paint: Paint, strip: Strip, cells: Cell[]): void {
  const { surface, light } = paint;
  const x = scaleOf(paint.view, surface.width);
  const columns: Columns = { leaders: [], filled: new Float32Array(Math.ceil(surface.width)) };
  const rank = (cell: Cell) => cell.amount + (cell.flags & NOTABLE ? 1e15 : 0);
  for (const cell of cells) {
    const [left, right] = [x(cell.start), x(cell.end)];
    if (cell.count === 1 && right - left >= NARROWEST_BOX) {
      paintBox(paint, strip, cell, left, right - left);
      continue;
    }
    spread(cell, x, surface.width, (column, share) => {
      columns.filled[column] = (columns.filled[column] ?? 0) + share;
      const leader = columns.leaders[column];
      if (!leader || rank(cell) > rank(leader)) columns.leaders[column] = cell;
    });
  }
  surface.pen.globalAlpha = 1;
  if (columns.leaders.length === 0) return;
  (strip.row.track?.kind === "idle" && light !== "hits" ? paintGaps : paintColumns)(paint, strip, columns);
  if (strip.height > 8 && !light) paintMarks(surface, strip, columns);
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

/** A curve would claim to know the times before and after it. */
function paintReading({ pen }: Surface, strip: Strip, x: number): void {
  pen.fillStyle = colourOf("counter");
  pen.beginPath();
  pen.arc(x, strip.y + strip.height / 2, 3.5, 0, 2 * Math.PI);
  pen.fill();
}

export function paintLane(paint: Paint, strip: Strip, cells: Cell[]): void {
  const { surface } = paint;
  const { track, group } = strip.row;
  const x = scaleOf(paint.view, surface.width);
  if (track ? track.kind !== "counter" : group.icon !== "gpu") {
    paintEvents(paint, strip, cells);
    return;
  }
  if (paint.light === "hits") return;
  if (track?.readOnce) {
    for (const cell of cells) paintReading(surface, strip, x(cell.start));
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
