import type { ComponentChildren } from "preact";
import { useResponse } from "../api";
import { counted, duration, moment, percent, placeOf, show } from "../format";
import { useKeys } from "../keys";
import { Swatch } from "../parts/Controls";
import { Await } from "../parts/States";
import type { Details, Frame, Place } from "../responses";
import { type Route, toKernel, toLine, update } from "../route";

const lineOf = (frame: Frame) =>
  !frame.library && frame.file && frame.line > 0 ? toLine(frame.file, frame.line) : undefined;

/** A box that is named after a line covers many stacks. They share that line and, but for an idle gap, its callers. */
function narrowed(frames: Frame[], { name, style }: Details): Frame[] {
  const named = frames.findLastIndex((frame) => !frame.library && name.endsWith(` · ${placeOf(frame)}`));
  if (named < 0) return style.startsWith("range:") ? frames.filter((frame) => !frame.library) : frames;
  return frames.slice(style.startsWith("idle:") ? named : 0, named + 1);
}

function FrameLine({ frame, children }: { frame: Frame; children?: ComponentChildren }) {
  const place = placeOf(frame);
  const href = lineOf(frame);
  return (
    <li class={frame.library ? "library" : "own"}>
      <code class="clip fill" title={frame.function}>
        {(!frame.library && frame.text) || frame.function}
      </code>
      {children}
      {href ? (
        <a href={href} title={frame.file ?? ""}>
          {place}
        </a>
      ) : (
        <span class="muted" title={frame.file ?? ""}>
          {place}
        </span>
      )}
    </li>
  );
}

/** Innermost first, with each run of library frames folded. */
function Stack({ frames, unfolded }: { frames: Frame[]; unfolded: boolean }) {
  const open = unfolded || frames.every((frame) => frame.library);
  const own = frames.findLastIndex((frame) => !frame.library);
  const telling = frames
    .slice(own + 1)
    .filter((frame) => frame.script)
    .slice(-2);
  const runs: Frame[][] = [];
  for (const frame of frames.toReversed()) {
    // The innermost script frames say what the library was doing, so a few of them always show.
    const folds = frame.library && !open && !telling.includes(frame);
    if (folds && runs.at(-1)?.[0]?.library && !telling.includes(runs.at(-1)?.[0] as Frame)) runs.at(-1)?.push(frame);
    else runs.push([frame]);
  }
  const innermost = frames.map(lineOf).findLast(Boolean);
  useKeys({ Enter: () => innermost && location.assign(innermost) });
  return (
    <ol class="stack" aria-label="Stack">
      {unfolded && (
        <li class="library">
          <button type="button" onClick={() => update({ frames: undefined })}>
            Fold the library frames
          </button>
        </li>
      )}
      {runs.map(
        ([frame, ...more], i) =>
          frame &&
          (more.length === 0 ? (
            <FrameLine key={i} frame={frame} />
          ) : (
            <li key={i} class="library">
              <button type="button" class="clip" onClick={() => update({ frames: "all" })}>
                {counted(more.length + 1, "library frame")}
              </button>
            </li>
          )),
      )}
    </ol>
  );
}

function Parts({ parts }: Pick<Details, "parts">) {
  return (
    <ol class="stack parts" aria-label="Fused from">
      <li class="library">Fused from these lines, with their estimated shares of its time</li>
      {parts.map(({ frame, layer, share }, i) => (
        <FrameLine key={i} frame={frame}>
          <span class="clip muted" title={layer ?? ""}>
            {layer}
          </span>
          <span>{percent(share)}</span>
        </FrameLine>
      ))}
    </ol>
  );
}

export function EventPanel({ route, details, onGo }: { route: Route; details: Details; onGo: (place: Place) => void }) {
  const { place, launch, launched, stack } = details;
  const frames = useResponse<Frame[]>("stack", stack === null ? undefined : { trace: route.trace, id: stack });
  const jump = (target: Place) => (
    <button type="button" class="link clip" key={target.position} onClick={() => onGo(target)}>
      {target.label}
    </button>
  );
  return (
    <>
      <header>
        <Swatch style={details.style} label={place.label} />
        <h2 class="clip" title={details.name}>
          {place.label}
        </h2>
        <span class="tag">
          {details.style
            .replace(/^(state|idle):.*/, "$1")
            .replace("range:", "")
            .replace(/[:_]/g, " ")}
        </span>
        <span class="fill" />
        {details.style === "kernel" && (
          <a class="button" href={toKernel(details.name)}>
            All launches
          </a>
        )}
      </header>
      <div class="columns">
        <div>
          <dl class="facts">
            <div>
              <dt>Duration</dt>
              <dd>{details.unfinished ? "never finished" : duration(place.end - place.start)}</dd>
            </div>
            <div>
              <dt>Start</dt>
              <dd>{moment(place.start)}</dd>
            </div>
            {launch && (
              <div>
                <dt>Launched by</dt>
                <dd>{jump(launch)}</dd>
              </div>
            )}
            {launched.length > 0 && (
              <div class="long">
                <dt>Launched</dt>
                <dd>
                  {launched.slice(0, 6).map(jump)}
                  {launched.length > 6 && "and more"}
                </dd>
              </div>
            )}
            {details.fields.map(({ label, unit, value }) => (
              <div key={label} class={String(value).length > 24 ? "long" : undefined}>
                <dt>{label}</dt>
                <dd>{show(unit, value)}</dd>
              </div>
            ))}
          </dl>
          {details.name !== place.label && <p class="full-name">{details.name}</p>}
        </div>
        <div>
          {details.parts.length > 0 && <Parts parts={details.parts} />}
          {stack === null ? (
            <p class="none">The trace has no stack for this.</p>
          ) : (
            <Await answer={frames}>
              {(list) => <Stack frames={narrowed(list, details)} unfolded={route.get("frames") === "all"} />}
            </Await>
          )}
        </div>
      </div>
    </>
  );
}
