import type { ComponentChildren } from "preact";
import { useResponse } from "../api";
import { colourOfChange } from "../colours";
import { placeOf, plain } from "../format";
import { Chip, Choice, SearchField, SpanChip } from "../parts/Controls";
import { Await, Empty } from "../parts/States";
import type { Flame, FrameTotal } from "../responses";
import { narrowing, type Route, toKernel, update } from "../route";
import { FlameGraph, sideOf, weightOf } from "./FlameGraph";
import { Heaviest } from "./Heaviest";

const NOTHING: Record<string, [title: string, hint: string]> = {
  gpu: ["No GPU work finished here.", "CPU time may show what the program did instead."],
  cpu: ["There are no CPU samples here.", "Most other profilers' files have none. `warpline PROGRAM` records them."],
  wait: [
    "No waiting was recorded here.",
    "It takes CPU samples, or calls with stacks. `warpline PROGRAM` records both.",
  ],
};

/** A link means one frame. Typed text means the frames that it names in full, or else those that hold it. */
function found({ frames }: Flame, key: string | undefined, wanted: string): FrameTotal[] | undefined {
  if (key !== undefined) return frames.filter((frame) => frame.key === key);
  if (!wanted) return undefined;
  const named = frames.filter((frame) => [frame.label, placeOf(frame)].some((name) => plain(name) === wanted));
  return named.length > 0
    ? named
    : frames.filter((frame) => plain(`${frame.label} ${placeOf(frame)}`).includes(wanted));
}

interface Props {
  route: Route;
  /** With these it is of both traces. */
  comparison?: { tabs: ComponentChildren; hasSteps: boolean };
}

export function FlamePage({ route, comparison }: Props) {
  const measure = route.get("measure") ?? "gpu";
  const asked = route.get("frames") ?? "own";
  const frames = asked === "idle" && measure !== "wait" ? "all" : asked;
  const per = comparison?.hasSteps ? (route.get("per") ?? "step") : "run";
  const [search, key] = [route.get("search") ?? "", route.get("frame")];
  const answer = useResponse<Flame>(comparison ? "flames" : "flame", {
    measure,
    frames,
    ...(comparison ? { per } : { trace: route.trace, ...narrowing(route) }),
  });
  const matches = answer.value && found(answer.value, key, plain(search));
  const [title, hint] = NOTHING[measure] ?? ["", ""];
  const choice = (name: string, value: string, options: [string, string][]) => (
    <Choice options={options} value={value} onChange={(next) => update({ [name]: next, zoom: undefined })} />
  );
  return (
    <div class="page">
      <div class="toolbar wraps">
        {comparison?.tabs}
        {choice("measure", measure, [
          ["gpu", "GPU time"],
          ["cpu", "CPU time"],
          ["wait", "Waiting"],
        ])}
        {choice("frames", frames, [
          ["own", "Your code"],
          ["all", "With libraries"],
          ...(measure === "wait" ? [["idle", "And their idle threads"] as [string, string]] : []),
        ])}
        {comparison?.hasSteps &&
          choice("per", per, [
            ["step", "A step"],
            ["run", "The whole run"],
          ])}
        <SpanChip route={route} />
        <span class="fill" />
        {comparison && (
          <span class="scale muted">
            Less in B<i style={{ background: `linear-gradient(90deg, ${[-1, 0, 1].map(colourOfChange).join()})` }} />
            More in B
          </span>
        )}
        {key !== undefined && (
          <Chip closeLabel="Show every frame" onClose={() => update({ frame: undefined })}>
            {matches?.[0]?.label ?? (answer.value ? "That frame has no such time" : "")}
          </Chip>
        )}
        <SearchField
          label="Find a frame"
          value={search}
          onInput={(text) => update({ search: text || undefined, frame: undefined })}
        />
      </div>
      <Await answer={answer}>
        {(root) =>
          weightOf(root) === 0 ? (
            <Empty icon="flame" title={title} hint={hint} />
          ) : (
            <>
              <FlameGraph
                key={measure + frames + per}
                root={root}
                lit={matches && new Set(matches.map((frame) => frame.key))}
                kernelLink={(kernel) => toKernel(kernel.name, { span: route.get("span"), ...sideOf(kernel) })}
                zoom={route.get("zoom") ?? ""}
                onZoom={(path) => update({ zoom: path || undefined })}
              />
              <Heaviest
                frames={matches ?? root.frames.filter(({ own }) => own.some(Boolean))}
                whole={weightOf(root)}
                isFound={matches !== undefined}
              />
            </>
          )
        }
      </Await>
    </div>
  );
}
