// Fetches and holds what each lane looks like. Pictures.java writes what this reads.

import { asFailure, askBytes, type Failure, isSaved, type Parameters, retryDelayMs } from "../api";
import { colourOf } from "../colours";
import type { Interval } from "../responses";

export const NOTABLE = 1;
export const UNFINISHED = 2;

/** One event, or a run of short ones that the event at `position` stands for. */
export interface Cell extends Interval {
  count: number;
  name: number;
  flags: number;
  position: number;
  /** The time that its events take; in a counter's lane, the highest reading. */
  amount: number;
}

export interface Name {
  label: string;
  style: string;
  colour: string;
  /** The colour as a number. */
  rgb: number;
}

interface Picture extends Interval {
  pixel: number;
  cells: Cell[];
}

/** How far past each edge of the view a picture reaches, as a share of the view. */
const MARGIN = 0.25;

class Varints {
  private at = 0;
  constructor(private readonly bytes: Uint8Array) {}

  /** By arithmetic, since JavaScript's shifts stop at 32 bits. */
  next(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signed(): number {
    const value = this.next();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  float(): number {
    return new Float32Array(Uint32Array.of(this.next()).buffer)[0] ?? 0;
  }

  text(): string {
    const length = this.next();
    this.at += length;
    return new TextDecoder().decode(this.bytes.subarray(this.at - length, this.at));
  }
}

function readCells(input: Varints): Cell[] {
  const readings = input.next() === 1;
  const cells: Cell[] = [];
  for (let count = input.next(), start = 0, position = 0; count > 0; count = input.next()) {
    start += input.signed();
    const length = input.next();
    const label = input.next();
    position += input.next();
    const amount = readings ? input.float() : count > 1 ? input.next() : length;
    cells.push({ start, end: start + length, count, name: label >> 2, flags: label & 3, position, amount });
  }
  return cells;
}

const covers = (outer: Interval, inner: Interval) => outer.start <= inner.start && outer.end >= inner.end;

export class Pictures {
  readonly names = new Map<number, Name>();
  failure: Failure | undefined;
  /** Whether a better picture is on its way. */
  loading = false;
  private readonly latest = new Map<number, Picture>();
  /** Fills in around the latest picture while the user zooms out. */
  private readonly widest = new Map<number, Picture>();

  private failures = 0;
  private resting = false;

  constructor(
    private readonly endpoint: "picture" | "hits",
    private readonly parameters: Parameters,
    private readonly changed: () => void,
  ) {}

  /** One request at a time: when it is answered the view is drawn again, and asks for what it needs by then. */
  want(lanes: number[], view: Interval, width: number): void {
    const length = view.end - view.start;
    const pixel = 2 ** Math.max(0, Math.round(Math.log2(length / width)));
    const missing = lanes.filter((lane) => {
      const held = this.latest.get(lane);
      return !held || (!isSaved && (held.pixel > pixel || !covers(held, view)));
    });
    if (missing.length === 0) this.failure = undefined;
    if (this.loading || this.resting || missing.length === 0) return;
    const from = Math.floor(view.start - MARGIN * length);
    const to = Math.ceil(view.end + MARGIN * length);
    this.loading = true;
    askBytes(this.endpoint, { ...this.parameters, ...(isSaved ? {} : { from, to, pixel, lanes: missing.join() }) })
      .then((bytes) => {
        this.read(new Varints(bytes), isSaved ? { start: -Infinity, end: Infinity } : { start: from, end: to });
        this.failure = undefined;
        this.failures = 0;
      })
      .catch((reason) => this.rest(asFailure(reason)))
      .finally(() => {
        this.loading = false;
        this.changed();
      });
  }

  /** The best that is at hand, in order of start. */
  cells(lane: number, view: Interval): Cell[] {
    const latest = this.latest.get(lane);
    if (!latest) return [];
    const visible = (cell: Cell) => cell.end >= view.start && cell.start <= view.end;
    const near = latest.cells.filter(visible);
    if (covers(latest, view)) return near;
    const far = this.widest.get(lane)?.cells.filter(visible) ?? [];
    return [
      ...far.filter((cell) => cell.end < latest.start),
      ...near,
      ...far.filter((cell) => cell.start > latest.end),
    ];
  }

  private rest(failure: Failure): void {
    this.failure = failure;
    this.resting = true;
    setTimeout(
      () => {
        this.resting = false;
        this.changed();
      },
      retryDelayMs(this.failures++),
    );
  }

  private read(input: Varints, interval: Interval): void {
    const pixel = input.next();
    for (let lanes = input.next(); lanes > 0; lanes--) {
      const lane = input.next();
      const picture = { ...interval, pixel, cells: readCells(input) };
      this.latest.set(lane, picture);
      if (pixel >= (this.widest.get(lane)?.pixel ?? 0)) this.widest.set(lane, picture);
    }
    for (let names = input.next(); names > 0; names--) {
      const [number, label, style] = [input.next(), input.text(), input.text()];
      const colour = colourOf(style, label);
      this.names.set(number, { label, style, colour, rgb: Number.parseInt(colour.slice(1), 16) });
    }
  }
}
