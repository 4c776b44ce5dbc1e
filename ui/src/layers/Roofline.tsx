import { colourOf } from "../colours";
import { bytes, duration } from "../format";
import { Swatch } from "../parts/Controls";
import { withTip } from "../parts/tooltip";
import { update } from "../route";
import { amount, BOUNDS, type Layer, metric } from "./layers";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 400, 46, 12, 14, 42];

const intensity = (layer: Layer) => amount(layer, "operations_per_second") / amount(layer, "bytes_per_second");
const rate = (layer: Layer) => amount(layer, "operations_per_second");

/** A logarithmic axis over whole powers of ten. */
function axis(values: number[], from: number, to: number) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
    at: (value: number) => from + ((Math.log10(value) - low) / (high - low)) * (to - from),
    least: 10 ** low,
  };
}

/** Each layer with no running children, at its operations for each byte and its operations a second. */
export function Roofline({ layers, chosen }: { layers: Layer[]; chosen: string | undefined }) {
  const model = layers[0];
  const parents = new Set(layers.filter((layer) => layer.time_ns !== null).map(({ parent }) => parent));
  const points = layers
    .filter((layer) => (!parents.has(layer.name) || layer.name === chosen) && rate(layer) > 0 && layer.bytes_per_second)
    .sort(
      (a, b) => Number(a.name === chosen) - Number(b.name === chosen) || amount(b, "time_ns") - amount(a, "time_ns"),
    );
  if (!model?.peak_bytes_per_second || points.length === 0) return null;
  const [peak, bandwidth] = [amount(model, "peak_operations_per_second"), amount(model, "peak_bytes_per_second")];
  const ridge = peak / bandwidth;
  const x = axis([...points.map(intensity), ridge / 2, ridge * 2], LEFT, WIDTH - RIGHT);
  const y = axis([...points.map(rate), x.least * bandwidth, peak * 1.5], HEIGHT - BOTTOM, TOP);
  const [startY, ridgeX, roofY] = [y.at(x.least * bandwidth), x.at(ridge), y.at(peak)];
  const slope = (Math.atan2(roofY - startY, ridgeX - LEFT) * 180) / Math.PI;
  return (
    <section class="roofline" aria-label="Roofline">
      <h2>Roofline</h2>
      <svg
        role="img"
        aria-label="Operations a second against operations for each byte"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      >
        {x.ticks.map((tick) => (
          <g key={tick}>
            <path class="grid" d={`M${x.at(tick)} ${TOP}V${HEIGHT - BOTTOM}`} />
            <text x={x.at(tick)} y={HEIGHT - BOTTOM + 15} text-anchor="middle">
              {metric(tick)}
            </text>
          </g>
        ))}
        {y.ticks.map((tick) => (
          <g key={tick}>
            <path class="grid" d={`M${LEFT} ${y.at(tick)}H${WIDTH - RIGHT}`} />
            <text x={LEFT - 6} y={y.at(tick) + 4} text-anchor="end">
              {metric(tick)}
            </text>
          </g>
        ))}
        <text x={(LEFT + WIDTH - RIGHT) / 2} y={HEIGHT - 6} text-anchor="middle">
          operations for each byte
        </text>
        <path class="roof" d={`M${LEFT} ${startY}L${ridgeX} ${roofY}H${WIDTH - RIGHT}`} />
        <text x={WIDTH - RIGHT - 4} y={roofY - 7} text-anchor="end">
          {metric(peak)} operations/s
        </text>
        <text transform={`translate(${(LEFT + ridgeX) / 2} ${(startY + roofY) / 2}) rotate(${slope})`} y={-7}>
          {bytes(bandwidth)}/s
        </text>
        {points.map((layer) => (
          <circle
            key={layer.name}
            class={layer.name === chosen ? "chosen" : ""}
            cx={x.at(intensity(layer))}
            cy={y.at(rate(layer))}
            r={3 + 14 * Math.sqrt(amount(layer, "time_ns") / amount(model, "time_ns"))}
            fill={colourOf(BOUNDS[String(layer.bound)] ?? "other")}
            onPointerDown={() => update({ layer: layer.name })}
            {...withTip(
              `${layer.name} ${layer.type ?? ""}`,
              `${duration(amount(layer, "time_ns"))}, ${layer.bound}-bound`,
              `${metric(rate(layer))} operations/s, ${bytes(amount(layer, "bytes_per_second"))}/s`,
            )}
          />
        ))}
      </svg>
      <div class="legend">
        {Object.entries(BOUNDS).map(([bound, style]) => (
          <span key={bound}>
            <Swatch style={style} />
            {bound}-bound
          </span>
        ))}
      </div>
      <p class="muted">
        Operations a second in the forward pass, on {model.device_name}. A larger dot takes longer, and one far below
        the roof has the most to gain.
      </p>
    </section>
  );
}
