import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { ask, useResponse } from "../api";
import { counted, duration } from "../format";
import { useKeys } from "../keys";
import { SearchField } from "../parts/Controls";
import { Icon, IconButton } from "../parts/Icon";
import { Await, Empty } from "../parts/States";
import type { Address, Details, Interval, Layout, Place, Search } from "../responses";
import { around, eventText, intervalText, type PageProps, parseInterval, type Route, update } from "../route";
import { Drawer } from "./Drawer";
import { EventPanel } from "./EventPanel";
import { useHeldKeys } from "./gestures";
import { Minimap } from "./Minimap";
import { arrange, hiding } from "./rows";
import { SpanPanel } from "./SpanPanel";
import { Tracks } from "./Tracks";
import { Viewport } from "./viewport";

const ADDRESS_DELAY_MS = 150;

/** A set of rows that the address holds, and a way to flip some in or out of it. */
export function rowSet(route: Route, name: string): [Set<string>, (...ids: string[]) => void] {
  const ids = new Set(route.get(name)?.split(","));
  const flip = (...flipped: string[]) => {
    const next = [...ids, ...flipped].filter((id) => ids.has(id) !== flipped.includes(id));
    update({ [name]: next.join() || undefined });
  };
  return [ids, flip];
}

/** @param staysPut whether the view stays behind when it is at the end of a recording that grows */
function useViewport(layout: Layout, text: string | undefined, staysPut: boolean): Viewport {
  const viewport = useMemo(() => new Viewport({ start: 0, end: layout.length }, parseInterval(text)), []);
  const written = useRef(text);
  const drawn = useRef(layout);
  useLayoutEffect(() => {
    if (drawn.current === layout) return;
    drawn.current = layout;
    viewport.grow(layout.length, text === written.current ? undefined : parseInterval(text), staysPut);
    written.current = text;
  }, [layout]);
  useLayoutEffect(() => {
    if (text !== written.current) viewport.glideTo(parseInterval(text) ?? viewport.bounds);
    written.current = text;
  }, [text]);
  useEffect(() => {
    let timer = 0;
    const stop = viewport.listen(() => {
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        written.current = viewport.shows(viewport.bounds) ? undefined : intervalText(viewport);
        if (location.hash.startsWith("#/timeline")) update({ view: written.current });
      }, ADDRESS_DELAY_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [viewport]);
  return viewport;
}

function Timeline({ route, layout }: { route: Route; layout: Layout }) {
  const { trace } = route;
  const viewport = useViewport(layout, route.get("view"), Boolean(route.get("event") ?? route.get("span")));
  const [flipped, fold] = rowSet(route, "fold");
  const [pins, pin] = rowSet(route, "pin");
  const rows = useMemo(() => arrange(layout, flipped, pins), [layout, route.get("fold"), route.get("pin")]);
  const span = parseInterval(route.get("span"));
  const [lane, position] = route.get("event")?.split(".").map(Number) ?? [];
  const details = useResponse<Details>("event", lane === undefined ? undefined : { trace, lane, position });
  const selected = details.value;
  const text = route.get("search") ?? "";
  const search = useResponse<Search>("search", text ? { trace, text } : undefined);
  const matches = useMemo(() => search.value && new Set(search.value.names), [search.value]);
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

  function findNext(backwards: boolean): void {
    const from = selected?.place ?? { start: Math.round(viewport.start), lane: -1, position: 0 };
    const question = {
      trace,
      text,
      start: from.start,
      lane: from.lane,
      position: from.position,
      back: backwards ? 1 : undefined,
    };
    // The field shows why a search fails.
    if (text)
      ask<Search>("search", question).then(
        ({ found }) => found && go(found),
        () => {},
      );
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
    const target = selected?.place ?? span;
    const close = target && around(target, 0.15);
    viewport.glideTo(close && !viewport.shows(close) ? close : viewport.bounds);
  }

  useHeldKeys(viewport);
  useKeys({
    f: fit,
    c: toggleCritical,
    n: (event) => findNext(event.shiftKey),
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
        <SearchField
          label="Find a kernel, call or range"
          value={text}
          onInput={(typed) => update({ search: typed || undefined })}
          onEnter={findNext}
        >
          <output class="muted">
            {search.failure?.message ??
              (search.value && `${counted(search.value.count, "match", "matches")}, ${duration(search.value.totalNs)}`)}
          </output>
          <IconButton icon="left" label="Previous match" onClick={() => findNext(true)} />
          <IconButton icon="right" label="Next match" onClick={() => findNext(false)} />
        </SearchField>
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
      <Minimap trace={trace} viewport={viewport} />
      <Tracks
        trace={trace}
        rows={rows}
        viewport={viewport}
        matches={matches}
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
            <SpanPanel trace={trace} span={span} />
          ) : (
            <Await answer={details}>{(value) => <EventPanel trace={trace} details={value} onGo={go} />}</Await>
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
