import type { Interval } from "../responses";

const MIN_NS = 50;
const GLIDE_MS = 220;

/** The interval of time that is on the screen. It changes with every frame, so it lives outside of rendering. */
export class Viewport implements Interval {
  start = 0;
  end = 1;
  /** Where the pointer is across the view, from 0 to 1: what the keys zoom around. */
  anchor = 0.5;
  private readonly listeners = new Set<() => void>();
  private glide = 0;

  constructor(
    public bounds: Interval,
    first: Interval = bounds,
  ) {
    this.show(first);
  }

  get length(): number {
    return this.end - this.start;
  }

  /** Gives the way to stop listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  show(interval: Interval): void {
    cancelAnimationFrame(this.glide);
    Object.assign(this, this.within(interval));
    for (const listener of this.listeners) listener();
  }

  /**
   * For a recording that has grown. A view of all of it or of its end remains one.
   *
   * @param moved the same times, where they now count from another start
   */
  grow(end: number, moved: Interval | undefined, staysPut: boolean): void {
    const isWhole = this.shows(this.bounds);
    const isAtEnd = !staysPut && this.end >= this.bounds.end - 1;
    this.bounds = { start: 0, end };
    this.show(isWhole ? this.bounds : isAtEnd ? { start: end - this.length, end } : (moved ?? this));
  }

  zoom(factor: number, anchor = this.anchor): void {
    const length = Math.max(MIN_NS, this.length * factor);
    const start = this.start + anchor * (this.length - length);
    this.show({ start, end: start + length });
  }

  /** By a share of the view. */
  pan(share: number): void {
    this.show({ start: this.start + share * this.length, end: this.end + share * this.length });
  }

  shows(interval: Interval): boolean {
    const { start, end } = this.within(interval);
    return Math.abs(start - this.start) + Math.abs(end - this.end) <= Math.max(2, this.length / 1000);
  }

  /** Zooms at an even rate, so that the eye can follow across many powers of ten. */
  glideTo(interval: Interval): void {
    const from = { start: this.start, length: this.length };
    const to = this.within(interval);
    const ratio = (to.end - to.start) / from.length;
    const began = matchMedia("(prefers-reduced-motion: reduce)").matches ? -GLIDE_MS : performance.now();
    const step = () => {
      const done = 1 - (1 - Math.min(1, (performance.now() - began) / GLIDE_MS)) ** 2;
      const moved = Math.abs(ratio - 1) < 1e-6 ? done : (ratio ** done - 1) / (ratio - 1);
      const start = from.start + moved * (to.start - from.start);
      this.show({ start, end: start + from.length * ratio ** done });
      if (done < 1) this.glide = requestAnimationFrame(step);
    };
    step();
  }

  private within({ start, end }: Interval): Interval {
    const length = Math.max(MIN_NS, Math.min(end - start, this.bounds.end - this.bounds.start));
    const first = Math.max(this.bounds.start, Math.min(start, this.bounds.end - length));
    return { start: first, end: first + length };
  }
}
