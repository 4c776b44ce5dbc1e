import { useMemo } from "preact/hooks";
import { useResponse } from "../api";
import { baseName, bytes, count, duration, flops, metric, percent } from "../format";
import { Choice, SearchField, Swatch } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { BOUNDS } from "../parts/Roofline";
import { Await, NoRows, Remarks } from "../parts/States";
import type { Rows } from "../responses";
import { type PageProps, type Route, toHits, toLine, update } from "../route";
import { type Figure, LayerTree } from "./LayerTree";
import { amount, groupBy, type Layer, layersOf } from "./layers";
import { ModelRoofline } from "./ModelRoofline";

const TOTALS = "totals";
const OUTSIDE = "[outside layers]";

const figure = (title: string, column: string, format: (value: number) => string): Figure => ({
  title,
  column,
  show: (layer) => format(amount(layer, column)),
});

function place(layer: Layer) {
  const [, file = "", line = ""] = /^(.*):(\d+)$/s.exec(String(layer.location)) ?? [];
  return <a href={toLine(file, line)}>{`${baseName(file)}:${line}`}</a>;
}

function operations(layer: Layer) {
  const counted = amount(layer, "counted_operations");
  if (layer.uncounted === null) return layer.calls === null ? "–" : metric(counted);
  return <span title={`Unknown: ${layer.uncounted}`}>{counted > 0 ? `≥ ${metric(counted)}` : "unknown"}</span>;
}

/** A layer that was timed leads to its ranges, by its name. Any other has only the stacks of its work. */
const gpuTime = (measure: string): Figure => ({
  title: `GPU ${measure}`,
  column: `${measure}_gpu_ns`,
  show: (layer) => {
    const time = amount(layer, `${measure}_gpu_ns`);
    const hasStacks = time > 0 && !layer.forward_cpu_ns && (layer.parent ?? layer.name) !== OUTSIDE;
    return <a href={hasStacks ? toHits({ layer: layer.name, measure }) : undefined}>{duration(time)}</a>;
  },
});

const BOUND: Figure = {
  title: "Bound",
  column: "bound",
  show: (layer) => (
    <span class="bound">
      <Swatch style={BOUNDS[String(layer.bound)] ?? "other"} />
      {layer.bound}
    </span>
  ),
};

const RECORDED: Figure[] = [
  gpuTime("forward"),
  gpuTime("backward"),
  figure("Rate", "flops_per_second", (rate) => `${flops(rate)}/s`),
  figure("Of its roof", "roof_percent", (share) => percent(share / 100)),
  BOUND,
  figure("CPU forward", "forward_cpu_ns", duration),
  figure("CPU backward", "backward_cpu_ns", duration),
  figure("Launches", "forward_launches", count),
  figure("Backward launches", "backward_launches", count),
  figure("Output", "output_bytes", bytes),
  figure("Weights", "parameter_bytes", bytes),
  figure("Allocated", "forward_allocated_bytes", bytes),
  figure("Calls", "calls", count),
  { title: "Line", column: "location", show: place },
];

const COUNTED: Figure[] = [
  figure("Forward", "time_ns", duration),
  figure("Backward", "backward_ns", duration),
  { title: "Operations", column: "inputs", show: operations },
  figure("Parameters", "parameters", count),
  { title: "Output", column: "output_shape", show: (layer) => layer.output_shape },
  BOUND,
];

function Layers({ route, recorded, model }: { route: Route; recorded: Rows; model: Rows }) {
  const runs = useMemo(() => groupBy(layersOf(model), "run"), [model]);
  const totals = useMemo(() => layersOf(recorded), [recorded]);
  const run = route.get("run") ?? String([...runs.keys()].at(-1) ?? TOTALS);
  const counted = runs.get(Number(run));
  if (!counted && totals.every(({ name, parent }) => (parent ?? name) === OUTSIDE)) {
    return <NoRows icon="layers" title="This trace has no layers." notes={recorded.notes} route={route} />;
  }
  const onGpu = totals.some((layer) => layer.gpu_percent);
  const weights = counted
    ? ["time_ns", "backward_ns"]
    : ["forward", "backward"].map((pass) => `${pass}_${onGpu ? "gpu" : "cpu"}_ns`);
  const [search, chosen, order] = [route.get("search") ?? "", route.get("layer"), route.get("order") ?? "model"];
  const whole = counted?.[0];
  return (
    <div class="page">
      <div class="toolbar">
        {runs.size > 0 && (
          <Choice
            options={[
              ...[...runs].map(([key, layers]): [string, string] => [String(key), `Batch ${layers[0]?.batch}`]),
              [TOTALS, "All passes"],
            ]}
            value={run}
            onChange={(value) => update({ run: value })}
          />
        )}
        <Choice
          options={[
            ["model", "Model's order"],
            ["weight", "Heaviest first"],
          ]}
          value={order}
          onChange={(value) => update({ order: value })}
        />
        <span class="muted fill clip">
          {whole
            ? `${whole.inputs}: ${duration(amount(whole, "latency_ns"))} a pass, ${count(amount(whole, "samples_per_second"))} samples/s, ${bytes(amount(whole, "peak_memory_bytes"))} at the peak`
            : `Shares are of ${onGpu ? "GPU" : "CPU"} time. A layer includes its children.`}
        </span>
        <SearchField label="Find layers" value={search} onInput={(text) => update({ search: text || undefined })} />
      </div>
      {!(counted ? model : recorded).complete && (
        <p class="banner">
          <Icon name="note" />
          Only the first layers are shown. The Reports page can save them all.
        </p>
      )}
      <div class="split">
        <LayerTree
          route={route}
          layers={counted ?? totals}
          figures={counted ? COUNTED : RECORDED}
          weight={(layer) => amount(layer, ...weights)}
          style={onGpu ? "busy" : "cpu"}
          heaviestFirst={order === "weight"}
          search={search}
          chosen={chosen}
        />
        {counted && <ModelRoofline layers={counted} chosen={chosen} />}
      </div>
      <Remarks notes={(counted ? model : recorded).notes} />
    </div>
  );
}

export function LayersPage({ route }: PageProps) {
  const recorded = useResponse<Rows>("report", { trace: route.trace, name: "layers" });
  const model = useResponse<Rows>("report", { trace: route.trace, name: "model" });
  return (
    <Await answer={recorded}>
      {(layers) => <Await answer={model}>{(runs) => <Layers route={route} recorded={layers} model={runs} />}</Await>}
    </Await>
  );
}
