// The cards that show one moment.
import { colourOf } from "../colours";
import { FlameGraph, weightOf } from "../flame/FlameGraph";
import { bytes, counted, sentence } from "../format";
import { Card, Swatch } from "../parts/Controls";
import { withTip } from "../parts/tooltip";
import { link, type Route, update } from "../route";
import type { State, Strip } from "./responses";

const styleOf = ({ label, use }: State["parts"][number]) => `memory:${use === "tensors" ? label : use}`;

function Segment({ strip, widest }: { strip: Strip; widest: number }) {
  const free = strip.bytes - strip.pieces.reduce((sum, piece) => sum + piece.bytes, 0);
  const share = (size: number) => `${(100 * size) / strip.bytes}%`;
  return (
    <>
      <span {...withTip(`A segment of ${bytes(strip.bytes)}`, `${bytes(free)} of it is free`)}>
        {bytes(strip.bytes)}
      </span>
      <div class="segment" style={{ width: `${100 * Math.sqrt(strip.bytes / widest)}%` }}>
        {strip.pieces.map(({ offset, bytes: size, label }) => (
          <i
            key={offset}
            style={{ left: share(offset), width: share(size), background: colourOf(`memory:${label}`) }}
            {...withTip(`${bytes(size)} of ${label}`)}
          />
        ))}
      </div>
    </>
  );
}

export function MemoryState({ state, when, route }: { state: State; when: string; route: Route }) {
  const { parts, holders, segments, segmentCount } = state;
  const listed = segments.length < segmentCount ? `the largest ${segments.length} of ` : "";
  return (
    <>
      <Card title="All of the memory" class="whole" note={when}>
        <div class="split-bar memory-parts">
          {parts.map((part) => (
            <i
              key={part.label}
              style={{ flexGrow: part.bytes, background: colourOf(styleOf(part)) }}
              {...withTip(sentence(part.label), bytes(part.bytes))}
            />
          ))}
        </div>
        <p class="legend">
          {parts.map((part) => (
            <span key={part.label}>
              <Swatch style={styleOf(part)} />
              {sentence(part.label)} <b>{bytes(part.bytes)}</b>
            </span>
          ))}
        </p>
      </Card>
      {weightOf(holders) > 0 && (
        <Card
          title="What holds it"
          class="whole memory-holders"
          note={when}
          more={["As a table", link("reports", { name: "tensors" })]}
        >
          <FlameGraph
            root={holders}
            amount={bytes}
            zoom={route.get("zoom") ?? ""}
            onZoom={(path) => update({ zoom: path || undefined })}
          />
        </Card>
      )}
      {segments.length > 0 && (
        <Card title="Segments" class="whole" note={`${listed}${counted(segmentCount, "segment")} of the pool, ${when}`}>
          <div class="segments">
            {segments.map((strip, i) => (
              <Segment key={i} strip={strip} widest={segments[0]?.bytes ?? 1} />
            ))}
          </div>
        </Card>
      )}
    </>
  );
}
