import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { ask, useResponse } from "../api";
import { useKept } from "../kept";
import { useKeys } from "../keys";
import { Icon } from "../parts/Icon";
import { Await, Empty } from "../parts/States";
import type { Address, Details, Interval, Layout, Place } from "../responses";
import { around, eventText, intervalText, type PageProps, parseInterval, type Route, setIn, update } from "../route";
import { Drawer } from "./Drawer";
import { EventPanel } from "./EventPanel";
import { Finder, MatchedNames, useTarget } from "./Finder";
import { useHeldKeys } from "./gestures";
import { Minimap } from "./Minimap";
import { arrange, hiding } from "./rows";
import { SpanPanel } from "./SpanPanel";
import { Tracks } from "./Tracks";
import { Viewport } from "./viewport";

function useViewport(route: Route, layout: Layout): Viewport {
  const text = route.get("view");
  const viewport = useMemo(() => new Viewport({ start: 0, end: layout.length }, parseInterval(text)), []);
  const before = useRef({ layout, text });
  const hasGrown = before.current.layout !== layout;
  useLayoutEffect(() => {
    const moved = text === before.current.text ? undefined : parseInterval(text);
    // With something selected, the view stays behind at the end of a recording that grows.
    if (hasGrown) viewport.grow(layout.length, moved, Boolean(route.get("event") ?? route.get("span")));
    before.current = { layout, text };
  }, [layout, text]);
  const keep = useKept(route, "view", (asked) => hasGrown || viewport.glideTo(parseInterval(asked) ?? viewport.bounds));
  useEffect(
    () => viewport.listen(() => keep(() => (viewport.shows(viewport.bounds) ? undefined : intervalText(viewport)))),
    [viewport],
  );
  return viewport;
}

function Timeline({ route, layout }: { route: Route; layout: Layout }) {
  const { trace } = route;
  const viewport = useViewport(route, layout);
  const [flipped, fold] = setIn(route, "fold");
  const [pins, pin] = setIn(route, "pin");
  const rows = useMemo(() => arrange(layout, flipped, pins), [layout, route.get("fold"), route.get("pin")]);
  const span = parseInterval(route.get("span"));
  const [lane, position] = route.get("event")?.split(".").map(Number) ?? [];
  const details = useResponse<Details>("event", lane === undefined ? undefined : { trace, lane, position });
  const selected = details.value;
  const target = useTarget(route);
  const critical = route.get("critical") !== undefined;
  const hasCritical = layout.groups.some((group) => group.tracks.some((track) => track.critical !== null));
  useEffect(() => {
    const lanes = selected ? [selected.place.lane, selected.launch?.lane ?? -1] : [];
    const folded = lanes.flatMap((one) => hiding(layout, flipped, one));
    if (folded.length > 0) fold(...new Set(folded));
  }, [selected]);

  const select = (event: Address | undefined) => update({ event: event && eventText(event), span: undefined });
  const selectSpan = (interval: Interval) => update({ span: intervalText(interval), event: undefined });
  const toggleCritical = () => hasCritical && update({ critical: critical ? undefined : 1 });

  /** Selects an event, and moves only as much as it takes to see it. */
  function go(place: Place): void {
    select(place);
    const length = Math.min(viewport.length, Math.max(place.end - place.start, 100) * 200);
    const middle = (place.start + place.end) / 2;
    if (length < viewport.length || place.end < viewport.start || place.start > viewport.end) {
      viewport.glideTo({ start: middle - length / 2, end: middle + length / 2 });
    }
  }

  function goAlong(direction: number): void {
    if (lane === undefined || position === undefined) viewport.pan(direction / 10);
    // Past the end of a lane there is nowhere to go.
    else
      ask<Details>("event", { trace, lane, position: position + direction }).then(
        ({ place }) => go(place),
        () => {},
      );
  }

  function fit(): void {
    const chosen = selected?.place ?? span;
    const close = chosen && around(chosen, 0.15);
    viewport.glideTo(close && !viewport.shows(close) ? close : viewport.bounds);
  }

  useHeldKeys(viewport);
  useKeys({
    f: fit,
    c: toggleCritical,
    m: () => selected && selectSpan(selected.place),
    l: () => {
      const other = selected?.launch ?? selected?.launched[0];
      if (other) go(other);
    },
    ArrowLeft: () => goAlong(-1),
    ArrowRight: () => goAlong(1),
    Escape: () => select(undefined),
  });

  return (
    <div class="page">
      <div class="toolbar">
        <Finder route={route} selected={selected?.place} start={() => viewport.start} onFound={go} />
        <button type="button" onClick={fit} title="Fit the selection, then the run (F)">
          <Icon name="fit" />
          Fit
        </button>
        <button
          type="button"
          disabled={!hasCritical}
          aria-pressed={critical}
          onClick={toggleCritical}
          title={
            hasCritical
              ? "Light what the run's length depends on (C)"
              : "The critical-path report says why this trace has none"
          }
        >
          <Icon name="path" />
          Critical path
        </button>
        <span class="fill" />
        <span class="hints clip">
          <span>
            Scroll or <kbd>W</kbd>
            <kbd>S</kbd> to zoom
          </span>
          <span>
            Drag or <kbd>A</kbd>
            <kbd>D</kbd> to pan
          </span>
          <span>
            <kbd>Shift</kbd> drag to measure
          </span>
        </span>
      </div>
      <MatchedNames route={route} />
      <Minimap trace={trace} viewport={viewport} />
      <Tracks
        trace={trace}
        rows={rows}
        viewport={viewport}
        route={route}
        target={target}
        critical={critical}
        span={span}
        selected={selected}
        onSelect={select}
        onSpan={selectSpan}
        onFold={fold}
        onPin={pin}
      />
      {(span || lane !== undefined) && (
        <Drawer onClose={() => select(undefined)}>
          {span ? (
            <SpanPanel route={route} span={span} />
          ) : (
            <Await answer={details}>{(value) => <EventPanel route={route} details={value} onGo={go} />}</Await>
          )}
        </Drawer>
      )}
    </div>
  );
}

export function TimelinePage({ route }: PageProps) {
  return (
    <Await answer={useResponse<Layout>("layout", { trace: route.trace })}>
      {(layout) =>
        layout.groups.length > 0 ? (
          <Timeline route={route} layout={layout} />
        ) : (
          <Empty
            icon="timeline"
            title="This trace has nothing to put on a timeline."
            hint="It holds no GPU work, calls, ranges or samples. The overview says what was lost, if anything."
          />
        )
      }
    </Await>
  );
}
