// Two timelines on one viewport, each shifted so that the chosen step starts at 0.
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type Answer, useResponse } from "../api";
import { count, duration } from "../format";
import { useKept } from "../kept";
import { useKeys } from "../keys";
import { Icon, IconButton } from "../parts/Icon";
import { Await } from "../parts/States";
import type { Details, Interval, Layout, StepTimes } from "../responses";
import { around, eventText, intervalText, parseInterval, type Route, setIn, toEvent, update } from "../route";
import { useHeldKeys } from "../timeline/gestures";
import { arrange } from "../timeline/rows";
import { Tracks } from "../timeline/Tracks";
import { Viewport } from "../timeline/viewport";

interface Side {
  layout: Layout;
  step: Interval;
}

function Half({
  route,
  trace,
  name,
  side: { layout, step },
  viewport,
}: {
  route: Route;
  trace: number;
  name: string;
  side: Side;
  viewport: Viewport;
}) {
  const [flipped, fold] = setIn(route, `fold${trace}`);
  const [pins, pin] = setIn(route, `pin${trace}`);
  const rows = useMemo(() => arrange(layout, flipped, pins), [route.get(`fold${trace}`), route.get(`pin${trace}`)]);
  const event = route.get(`event${trace}`);
  const [lane, position] = event?.split(".") ?? [];
  const selected = useResponse<Details>("event", event ? { trace, lane, position } : undefined).value;
  const place = selected?.place;
  return (
    <section class="half" aria-label={`Timeline ${"AB"[trace]}`}>
      <header>
        <b class="side">{"AB"[trace]}</b>
        <span class="clip">{name}</span>
        <b>{duration(step.end - step.start)}</b>
        <span class="fill" />
        {place && (
          <a class="clip" href={toEvent(place, trace)}>
            {place.label}
          </a>
        )}
        {place && <b>{duration(place.end - place.start)}</b>}
      </header>
      <Tracks
        route={route}
        suffix={String(trace)}
        trace={trace}
        rows={rows}
        viewport={viewport}
        origin={step.start}
        selected={selected}
        onFold={fold}
        onPin={pin}
        onSelect={(chosen) => update({ [`event${trace}`]: chosen && eventText(chosen) })}
      />
    </section>
  );
}

function Both({ route, names, sides }: { route: Route; names: string[]; sides: Side[] }) {
  const steps = around({ start: 0, end: Math.max(...sides.map(({ step }) => step.end - step.start)) }, 0.04);
  const bounds = {
    start: Math.min(...sides.map(({ step }) => -step.start)),
    end: Math.max(...sides.map(({ layout, step }) => layout.length - step.start)),
  };
  const asked = parseInterval(route.get("view"));
  const viewport = useMemo(() => new Viewport(bounds, asked ?? steps), []);
  const fitted = useRef(steps);
  fitted.current = steps;
  useLayoutEffect(() => {
    viewport.bounds = bounds;
    viewport.show(asked ?? steps);
  }, [bounds.start, bounds.end]);
  const keep = useKept(route, "view", () => viewport.glideTo(asked ?? steps));
  useEffect(
    () => viewport.listen(() => keep(() => (viewport.shows(fitted.current) ? undefined : intervalText(viewport)))),
    [],
  );
  useHeldKeys(viewport);
  useKeys({ f: () => viewport.glideTo(steps) });
  return (
    <>
      {sides.map((side, trace) => (
        <Half key={trace} route={route} trace={trace} name={names[trace] ?? ""} side={side} viewport={viewport} />
      ))}
    </>
  );
}

/** The last step that arrived stays on the screen until the next one does. */
function useSide(trace: number, lane: number | undefined, step: number | undefined): Answer<Side> {
  const layout = useResponse<Layout>("layout", { trace });
  const details = useResponse<Details>("event", step ? { trace, lane, position: step - 1 } : undefined);
  const held = useRef<Interval | undefined>(undefined);
  held.current =
    step === 0 && layout.value ? { start: 0, end: layout.value.length } : (details.value?.place ?? held.current);
  return {
    failure: layout.failure ?? details.failure,
    value: layout.value && held.current && { layout: layout.value, step: held.current },
  };
}

export function AlignedTimelines({ route, names, tabs }: { route: Route; names: string[]; tabs: ComponentChildren }) {
  const first = useResponse<StepTimes>("steps", { trace: 0 });
  const second = useResponse<StepTimes>("steps", { trace: 1 });
  const shared = first.value && second.value && Math.min(first.value.count, second.value.count);
  const within = (step: number) => Math.max(1, Math.min(shared ?? 1, Math.round(step)));
  const step = shared && within(Number(route.get("step")) || shared / 2);
  const a = useSide(0, first.value?.lane, step);
  const b = useSide(1, second.value?.lane, step);
  const go = (to: number) => update({ step: within(to) });
  useKeys(step ? { ArrowLeft: () => go(step - 1), ArrowRight: () => go(step + 1) } : {});
  return (
    <div class="page">
      <div class="toolbar">
        {tabs}
        {step ? (
          <>
            <IconButton icon="left" label="Previous step" onClick={() => go(step - 1)} />
            <output>
              <b>Step {count(step)}</b> of {count(shared ?? 0)}
            </output>
            <IconButton icon="right" label="Next step" onClick={() => go(step + 1)} />
            <input
              type="range"
              aria-label="Step"
              min={1}
              max={shared}
              value={step}
              onInput={(event) => go(event.currentTarget.valueAsNumber)}
            />
          </>
        ) : (
          step === 0 && (
            <>
              <Icon name="note" />
              <span class="muted">These are aligned by their starts, since they do not both have steps.</span>
            </>
          )
        )}
      </div>
      <Await
        answer={{
          failure: first.failure ?? second.failure ?? a.failure ?? b.failure,
          value: a.value && b.value && [a.value, b.value],
        }}
      >
        {(sides) => <Both route={route} names={names} sides={sides} />}
      </Await>
    </div>
  );
}
