// One trace's rows: their names, and the canvas beside them.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { edition, type Failure, type Parameters } from "../api";
import { copyOf, pointOf, useCanvas } from "../canvas";
import { counted, duration, roundTime, show } from "../format";
import { useKeptScroll } from "../kept";
import { useKeys } from "../keys";
import { Icon } from "../parts/Icon";
import { Prose } from "../parts/States";
import { hideTip, showTip } from "../parts/tooltip";
import type { Address, Details, Interval } from "../responses";
import { eventText, type Route } from "../route";
import { turnWheel } from "./gestures";
import { Label } from "./Labels";
import { paintTimeline } from "./paint";
import { type Cell, NOTABLE, Pictures, UNFINISHED } from "./picture";
import { type Row, type Rows, RULER, type Strip, stripOf, stripsOf, visibleRows } from "./rows";
import type { Viewport } from "./viewport";

interface Props {
  route: Route;
  /** What its parameters' names end with, where a page has two. */
  suffix?: string;
  trace: number;
  rows: Rows;
  viewport: Viewport;
  /** The trace's time at the viewport's 0. */
  origin?: number;
  /** What a search means. */
  target?: Parameters | undefined;
  critical?: boolean;
  span?: Interval | undefined;
  selected?: Details | undefined;
  onSelect: (event: (Address & Interval) | undefined) => void;
  onSpan?: (span: Interval) => void;
  onFold: (id: string) => void;
  onPin: (id: string) => void;
}

/** In pixels: how far a click may wander, and how near it must come to a thin event. */
const SLACK = 4;

interface Drag {
  x: number;
  y: number;
  time: number;
  scroll: number;
  selects: boolean;
  moved: boolean;
}

/** What changes between renderings. */
interface Live {
  drag?: Drag;
  span?: Interval;
  hovered?: Interval & Address;
  still?: OffscreenCanvas;
  edition: number | undefined;
  critical: boolean | undefined;
}

const isCritical = (row: Row): boolean => typeof row.track?.critical === "number";

export function Tracks({
  trace,
  rows,
  viewport,
  origin = 0,
  suffix = "",
  selected,
  onSelect,
  onSpan,
  ...props
}: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const corner = useRef<HTMLDivElement>(null);
  const [failure, setFailure] = useState<Failure>();
  const live = useRef<Live>({ edition, critical: props.critical }).current;
  const view = () => ({ start: viewport.start + origin, end: viewport.end + origin });
  const scroll = () => scroller.current?.scrollTop ?? 0;
  const [canvas, redraw] = useCanvas((surface) => {
    const base = paintTimeline(surface, {
      view: view(),
      origin,
      rows,
      scroll: scroll(),
      pictures,
      selected,
      hovered: live.hovered,
      hits,
      critical: props.critical ?? false,
      span: live.span ?? props.span,
    });
    // A new edition's lanes would be blank until their pictures come.
    if (pictures.names.size > 0 || !pictures.loading) live.still = undefined;
    if (live.still) surface.pen.drawImage(live.still, 0, 0, surface.width, surface.height);
    if (corner.current) corner.current.textContent = base ? roundTime(base) : "";
    canvas.current?.setAttribute("aria-busy", String(pictures.loading || hits?.loading === true));
    setFailure(pictures.failure ?? hits?.failure);
  });
  const pictures: Pictures = useMemo(() => new Pictures("picture", { trace }, redraw), [trace, edition]);
  const hits: Pictures | undefined = useMemo(
    () => props.target && new Pictures("hits", props.target, redraw),
    [JSON.stringify(props.target), edition],
  );
  const keepScroll = useKeptScroll(props.route, `top${suffix}`, scroller);
  // The address says where the user had scrolled to, with that event selected.
  const restored = useRef(props.route.get(`top${suffix}`) && props.route.get(`event${suffix}`));
  useLayoutEffect(() => {
    live.hovered = undefined;
    live.still = edition !== undefined && canvas.current?.width ? copyOf(canvas.current) : undefined;
  }, [pictures]);
  useEffect(() => viewport.listen(redraw), [viewport]);
  useLayoutEffect(() => {
    const box = scroller.current;
    const strip = selected && stripOf(rows, selected.place.lane, scroll());
    // The same event in a new edition is no reason to scroll back to it.
    const isRenewed = live.edition !== edition;
    live.edition = edition;
    if (!box || !strip || strip.row.pinned || isRenewed || restored.current === eventText(selected.place)) return;
    restored.current = undefined;
    const y = strip.y - RULER;
    if (y < rows.pinnedHeight || y + strip.height > box.clientHeight) {
      box.scrollTop += y - (rows.pinnedHeight + box.clientHeight) / 2;
      return;
    }
    // The other end of the arrow comes into view too, if there is room for both.
    const launch = selected.launch && stripOf(rows, selected.launch.lane, scroll());
    const below = launch ? launch.y + launch.height + SLACK - RULER - box.clientHeight : 0;
    if (below > 0 && y - below >= rows.pinnedHeight) box.scrollTop += below;
  }, [selected, edition]);
  // The path lies in one process, which in a job may be far down.
  useLayoutEffect(() => {
    const box = scroller.current;
    const wasLit = live.critical;
    live.critical = props.critical;
    if (!box || wasLit || !props.critical || visibleRows(rows, scroll(), box.clientHeight).some(isCritical)) return;
    const group = rows.scrolling.find(isCritical)?.group;
    const heading = rows.scrolling.find((row) => row.group === group);
    if (heading) box.scrollTop = heading.top - rows.pinnedHeight;
  }, [props.critical]);

  function nearest(strip: Strip, time: number, within: number): Cell | undefined {
    const distance = (cell: Cell) => Math.max(0, cell.start - time, time - cell.end);
    const near = pictures.cells(strip.lane, view()).filter((cell) => distance(cell) <= within);
    const pixel = viewport.length / (canvas.current?.clientWidth ?? 1);
    const found = hits?.cells(strip.lane, view()).find((cell) => distance(cell) <= Math.min(within, SLACK * pixel));
    const marked = near.find(
      (cell) => cell.flags & NOTABLE && cell.end - cell.start < 2 * pixel && distance(cell) < SLACK * pixel,
    );
    return (
      found ??
      marked ??
      near.reduce<Cell | undefined>((best, cell) => (best && distance(best) < distance(cell) ? best : cell), undefined)
    );
  }

  function timeAt(event: MouseEvent): number {
    const { x, width } = pointOf(event);
    return origin + viewport.start + Math.max(0, Math.min(1, x / width)) * viewport.length;
  }

  function hit(event: MouseEvent): { strip: Strip; cell: Cell } | undefined {
    const { y, width } = pointOf(event);
    const strip = visibleRows(rows, scroll(), y + 1)
      .filter((row) => y > RULER && row.pinned === y < RULER + rows.pinnedHeight)
      .flatMap((row) => stripsOf(row, scroll()))
      .find((candidate) => y >= candidate.y && y <= candidate.y + candidate.height + 1);
    const cell = strip && nearest(strip, timeAt(event), (SLACK * viewport.length) / width);
    return strip && cell && { strip, cell };
  }

  const eventOf = (strip: Strip, { position, start, end }: Cell) => ({ lane: strip.lane, position, start, end });

  function hover(event: MouseEvent): void {
    const found = hit(event);
    live.hovered = found && eventOf(found.strip, found.cell);
    if (!found) {
      hideTip();
      return;
    }
    const {
      cell,
      strip: {
        row: { track },
      },
    } = found;
    const label = (pictures.names.get(cell.name) ?? hits?.names.get(cell.name))?.label ?? "";
    showTip(
      event,
      track?.kind === "counter"
        ? [show(track.unit, cell.amount), track.title]
        : [
            label,
            cell.count > 1
              ? `and ${counted(cell.count - 1, "other")} here, ${duration(cell.amount)} in all`
              : cell.flags & UNFINISHED
                ? "Never finished"
                : duration(cell.amount),
            cell.flags & NOTABLE ? "Rare, or far slower than usual" : "",
          ],
    );
  }

  function pressed(event: PointerEvent): void {
    if (event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    const selects = onSpan !== undefined && (event.shiftKey || pointOf(event).y < RULER);
    live.drag = { x: event.clientX, y: event.clientY, time: timeAt(event), scroll: scroll(), selects, moved: false };
  }

  function moved(event: PointerEvent): void {
    const { x, width } = pointOf(event);
    const { drag } = live;
    viewport.anchor = x / width;
    redraw();
    if (!drag) {
      hover(event);
      return;
    }
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > SLACK;
    if (!drag.moved) return;
    left();
    const time = timeAt(event);
    if (drag.selects) {
      live.span = { start: Math.min(time, drag.time), end: Math.max(time, drag.time) };
    } else {
      viewport.pan((drag.time - time) / viewport.length);
      scroller.current?.scrollTo({ top: drag.scroll + drag.y - event.clientY });
    }
  }

  function released(event: PointerEvent): void {
    const { drag, span } = live;
    live.drag = live.span = undefined;
    if (span) onSpan?.(span);
    if (!drag || drag.moved) return;
    const found = hit(event);
    onSelect(found && eventOf(found.strip, found.cell));
  }

  function left(): void {
    live.hovered = undefined;
    hideTip();
    redraw();
  }

  function doubleClicked(event: MouseEvent): void {
    const cell = hit(event)?.cell;
    const room = cell ? Math.max(cell.end - cell.start, 100) * 0.15 : 0;
    if (cell) viewport.glideTo({ start: cell.start - origin - room, end: cell.end - origin + room });
  }

  /** To the nearest event in view, in the next lane that has one. */
  function step(direction: number): void {
    const strips = [...rows.pinned, ...rows.scrolling].flatMap((row) => (row.track ? stripsOf(row, 0) : []));
    if (direction < 0) strips.reverse();
    const { start, end } = selected?.place ?? view();
    for (const strip of strips.slice(1 + strips.findIndex(({ lane }) => lane === selected?.place.lane))) {
      const cell = nearest(strip, (start + end) / 2, Infinity);
      if (cell) {
        onSelect(eventOf(strip, cell));
        return;
      }
    }
  }
  useKeys(onSpan ? { ArrowUp: () => step(-1), ArrowDown: () => step(1) } : {});

  const label = (row: Rows["pinned"][number]) => (
    <Label key={row.id} row={row} onFold={props.onFold} onPin={props.onPin} />
  );
  return (
    <div class="tracks">
      <div class="corner" ref={corner} />
      <div
        class="scroller"
        ref={scroller}
        onScroll={() => {
          redraw();
          keepScroll();
        }}
      >
        <div class="labels" style={{ height: `${rows.height}px` }}>
          <div class="pinned" style={{ height: `${rows.pinnedHeight}px` }}>
            {rows.pinned.map(label)}
          </div>
          {rows.scrolling.map(label)}
        </div>
      </div>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Timeline"
        aria-busy="true"
        onPointerDown={pressed}
        onPointerMove={moved}
        onPointerUp={released}
        onDblClick={doubleClicked}
        onPointerLeave={() => {
          viewport.anchor = 0.5;
          left();
        }}
        onWheel={(event) => {
          left();
          turnWheel(event, viewport);
        }}
      />
      {failure && (
        <p class="banner over" role="alert">
          <Icon name="warning" />
          <span>
            <Prose text={`${failure.message} ${failure.fix}`} />
          </span>
        </p>
      )}
    </div>
  );
}
