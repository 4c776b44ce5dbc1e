// A call tree drawn from the top down. With two values a frame, its colour is the change from the first to the second.
import { useMemo, useRef, useState } from "preact/hooks";
import type { Parameters } from "../api";
import { box, outline, pointOf, type Rectangle, useCanvas } from "../canvas";
import { colourOf, colourOfChange, hashOf } from "../colours";
import { duration, percent, placeOf, signed } from "../format";
import { useKeys } from "../keys";
import { Swatch } from "../parts/Controls";
import { hideTip, showTip } from "../parts/tooltip";
import type { Flame } from "../responses";
import { toLine } from "../route";

const ROW = 24;

/** A frame, placed in units of the root's width. */
interface Placed {
  node: Flame;
  path: string;
  depth: number;
  start: number;
  width: number;
  parent?: Placed;
  children: Placed[];
}

/** Both runs count toward a width, so that what has gone is seen as well as what is new. */
export const weightOf = (node: Flame): number => node.values.reduce((sum, value) => sum + value, 0);

/** In a comparison a frame leads to the first trace that has it, whose file and line it has. */
export const sideOf = ({ values }: Flame): Parameters =>
  values.length > 1 ? { trace: values[0] ? undefined : 1 } : {};

function place(root: Flame): Placed[] {
  const all: Placed[] = [];
  const visit = (node: Flame, path: string, start: number, parent?: Placed): Placed => {
    const placed: Placed = {
      node,
      path,
      depth: parent ? parent.depth + 1 : 0,
      start,
      width: weightOf(node) / weightOf(root),
      parent,
      children: [],
    };
    all.push(placed);
    let next = start;
    const taken = new Set<string>();
    for (const child of node.children) {
      // By name and not by rank, which changes while a recording grows.
      let step = hashOf(child.key).toString(36);
      while (taken.has(step)) step += "_";
      taken.add(step);
      placed.children.push(visit(child, path ? `${path}.${step}` : step, next, placed));
      next += weightOf(child) / weightOf(root);
    }
    return placed;
  };
  visit(root, "", 0);
  return all;
}

function amountOf({ node, width }: Placed, amount: (value: number) => string): string {
  const [a = 0, b] = node.values;
  if (b === undefined) return `${amount(a)}, ${percent(width)} of all`;
  return `${amount(a)} → ${amount(b)} (${a === 0 ? "new" : b === 0 ? "gone" : signed((b - a) / a, percent)})`;
}

function colourOfFrame({ values: [a = 0, b], style, label }: Flame): string {
  return b === undefined ? colourOf(style, label) : colourOfChange((b - a) / Math.max(a, b));
}

interface Props {
  root: Flame;
  /** The keys of the frames that stay bright. */
  lit?: Set<string> | undefined;
  /** Where a kernel's frame leads. */
  kernelLink?: (kernel: Flame) => string;
  /** The frame that fills the width, as the positions of children from the root down. */
  zoom: string;
  onZoom: (path: string) => void;
  /** Puts a width into words. */
  amount?: (value: number) => string;
}

export function FlameGraph({ root, lit, kernelLink, zoom, onZoom, amount = duration }: Props) {
  const frames = useMemo(() => place(root), [root]);
  const top = frames[0] as Placed;
  const focus = frames.find((frame) => frame.path === zoom) ?? top;
  const [selectedPath, setSelectedPath] = useState<string>();
  const selected = frames.find((frame) => frame.path === selectedPath) ?? focus;
  const hovered = useRef<Placed | undefined>(undefined);
  const scroller = useRef<HTMLDivElement>(null);
  const shown = frames.filter(
    (frame) =>
      (frame.width > focus.width / 4000 && `${frame.path}.`.startsWith(focus.path && `${focus.path}.`)) ||
      `${focus.path}.`.startsWith(frame.path && `${frame.path}.`),
  );

  function rectangleOf(frame: Placed, width: number): Rectangle {
    const left = Math.max(0, ((frame.start - focus.start) / focus.width) * width);
    return [
      left,
      1 + frame.depth * ROW - (scroller.current?.scrollTop ?? 0),
      Math.min(width - left, (frame.width / focus.width) * width),
      ROW - 1,
    ];
  }

  const [canvas, redraw] = useCanvas((surface) => {
    for (const frame of shown) {
      const { node } = frame;
      const rectangle = rectangleOf(frame, surface.width);
      const detail =
        node.values.length === 1
          ? amount(weightOf(node))
          : signed((node.values[1] ?? 0) - (node.values[0] ?? 0), amount);
      surface.pen.globalAlpha = lit && !lit.has(node.key) ? 0.25 : frame.depth < focus.depth ? 0.6 : 1;
      box(
        surface.pen,
        rectangle,
        colourOfFrame(node),
        [node.label, node.line > 0 && placeOf(node), detail].filter(Boolean).join("  ·  "),
      );
    }
    surface.pen.globalAlpha = 1;
    if (hovered.current) outline(surface, rectangleOf(hovered.current, surface.width), 1);
    if (selected !== focus) outline(surface, rectangleOf(selected, surface.width), 2);
  });

  function frameAt(event: MouseEvent): Placed | undefined {
    const point = pointOf(event);
    return shown.find((frame) => {
      const [x, y, width] = rectangleOf(frame, point.width);
      return point.y >= y && point.y < y + ROW && point.x >= x && point.x < x + width;
    });
  }
  function hover(event: MouseEvent | undefined): void {
    const frame = event && frameAt(event);
    hovered.current = frame;
    if (event && frame) showTip(event, [frame.node.label, amountOf(frame, amount), placeOf(frame.node)]);
    else hideTip();
    redraw();
  }
  function zoomTo(frame: Placed | undefined): void {
    if (!frame) return;
    setSelectedPath(frame.path);
    onZoom(frame.path);
    hover(undefined);
  }
  function move(to: Placed | undefined): void {
    if (!to) return;
    setSelectedPath(to.path);
    if (!shown.includes(to)) onZoom(to.path);
    scroller.current?.scrollTo({ top: to.depth * ROW - scroller.current.clientHeight / 2 });
  }
  const level = shown.filter((frame) => frame.depth === selected.depth);
  useKeys({
    ArrowUp: () => move(selected.parent),
    ArrowDown: () => move(selected.children[0]),
    ArrowLeft: () => move(level[level.indexOf(selected) - 1]),
    ArrowRight: () => move(level[level.indexOf(selected) + 1]),
    Enter: () => zoomTo(selected),
    Escape: () => zoomTo(top),
  });

  const { node } = selected;
  const depth = shown.reduce((deepest, frame) => Math.max(deepest, frame.depth), 0) + 1;
  return (
    <div class="flame">
      <div class="flame-frames" ref={scroller} onScroll={redraw}>
        <div style={{ height: `${depth * ROW + 2}px` }}>
          <canvas
            ref={canvas}
            role="img"
            aria-label="Flame graph"
            onPointerMove={hover}
            onPointerLeave={() => hover(undefined)}
            onClick={(event) => zoomTo(frameAt(event))}
          />
        </div>
      </div>
      <section class="chosen-frame" aria-label="Selected frame">
        <Swatch style={node.style} label={node.label} />
        <b class="clip" title={node.name}>
          {node.label}
        </b>
        <span class="muted">{amountOf(selected, amount)}</span>
        <span class="fill" />
        {node.file && node.line > 0 && (
          <a class="button" href={toLine(node.file, node.line, { costs: "total", ...sideOf(node) })}>
            {placeOf(node)}
          </a>
        )}
        {node.style === "kernel" && kernelLink && (
          <a class="button" href={kernelLink(node)}>
            All launches
          </a>
        )}
        {focus !== top && (
          <button type="button" onClick={() => zoomTo(top)}>
            Zoom out
          </button>
        )}
      </section>
    </div>
  );
}
