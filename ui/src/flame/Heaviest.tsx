import { count, counted, duration, percent, placeOf, signed } from "../format";
import { Meter, Swatch } from "../parts/Controls";
import type { FrameTotal } from "../responses";
import { amended } from "../route";

const MAX_ROWS = 100;

/** A frame's time, or in a comparison how much that has changed. */
const sizeOf = ([a = 0, b = 0]: number[]) => Math.abs(a - b);

/** @param whole the graph's width */
export function Heaviest({ frames, whole, isFound }: { frames: FrameTotal[]; whole: number; isFound: boolean }) {
  const rows = frames.slice(0, MAX_ROWS);
  const compares = (rows[0]?.own.length ?? 0) > 1;
  const most = Math.max(1, ...rows.map(({ own }) => sizeOf(own)));
  const titles = compares
    ? ["Own in A", "In B", "Change", "With what it calls"]
    : ["Own time", "Share", "With what it calls"];
  const listed = rows.length < frames.length ? `the first ${count(rows.length)} of ` : "";
  return (
    <div class="table heaviest">
      <table>
        <thead>
          <tr>
            {titles.map((title) => (
              <th key={title} class="number">
                {title}
              </th>
            ))}
            <th class="words">{isFound ? `Found: ${listed}${counted(frames.length, "frame")}` : "Frame"}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((frame) => {
            const [a = 0, b = 0] = frame.own;
            const [totalA = 0, totalB = 0] = frame.total;
            return (
              <tr key={frame.key}>
                {frame.own.map((value, side) => (
                  <td key={side} class="number">
                    {duration(value)}
                  </td>
                ))}
                <td class="number">
                  <span class="metered">
                    {compares ? signed(b - a, duration) : percent(a / whole)}
                    <Meter share={sizeOf(frame.own) / most} style={b > a ? "outlier" : "busy"} />
                  </span>
                </td>
                <td class="number">{compares ? signed(totalB - totalA, duration) : duration(totalA)}</td>
                <td class="words wide" title={frame.label}>
                  <Swatch style={frame.style} label={frame.label} />
                  <a href={amended({ frame: frame.key, search: undefined })}>{frame.label}</a>
                  {"  "}
                  <span class="muted">{placeOf(frame)}</span>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
