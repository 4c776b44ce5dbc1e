// A kernel's source, with the share of its warps' time that each line takes.
import { useResponse } from "../api";
import { percent } from "../format";
import { Meter } from "../parts/Controls";
import type { SourceText } from "../responses";
import type { Route } from "../route";
import { Code } from "../source/Code";
import { highlight } from "../source/highlight";

/** Lines shown on each side of one that has samples. */
const CONTEXT = 2;

export interface Stall {
  name: string;
  grid: string | null;
  block: string | null;
  percent: number;
  reason: string;
  file: string | null;
  line: number | null;
}

function Share({ stall }: { stall: Stall | undefined }) {
  return (
    <>
      <td class="number">
        {stall && (
          <span class="metered">
            {percent(stall.percent / 100)}
            <Meter share={stall.percent / 100} style="gpu_wait" />
          </span>
        )}
      </td>
      <td class="reason" title={stall?.reason}>
        {stall && stall.percent >= 1 && stall.reason}
      </td>
    </>
  );
}

function File({ route, file, stalls }: { route: Route; file: string; stalls: Stall[] }) {
  const text = useResponse<SourceText>("source", { trace: route.trace, file }).value?.lines ?? {};
  const byLine = new Map(stalls.map((stall) => [Number(stall.line), stall]));
  const near = [...byLine.keys()].flatMap((line) =>
    Array.from({ length: 2 * CONTEXT + 1 }, (_, i) => line - CONTEXT + i),
  );
  const numbers = [...new Set(near)].filter((line) => byLine.has(line) || line in text).sort((a, b) => a - b);
  const code = highlight(
    file,
    numbers.map((number) => text[number] ?? ""),
  );
  return (
    <>
      <tr>
        <th class="number">Samples</th>
        <th class="words">Mostly</th>
        <th />
        <th class="words wide">{file}</th>
      </tr>
      {numbers.map((number, i) => (
        <tr key={number} class={i > 0 && numbers[i - 1] !== number - 1 ? "after-gap" : ""}>
          <Share stall={byLine.get(number)} />
          <td class="number line-number">{number}</td>
          <Code pieces={code[i]} />
        </tr>
      ))}
    </>
  );
}

export function Stalls({ route, stalls }: { route: Route; stalls: Stall[] }) {
  const files = [...new Set(stalls.flatMap(({ file }) => file ?? []))];
  return (
    <>
      {files.length === 0 && (
        <p class="muted">
          {stalls.length > 0
            ? "This kernel has no lines. Compile your own with -lineinfo; libraries come without."
            : "Its warps were not sampled."}
        </p>
      )}
      <div class="table listing">
        <table>
          <tbody>
            {files.map((file) => (
              <File key={file} route={route} file={file} stalls={stalls.filter((stall) => stall.file === file)} />
            ))}
            {files.length === 0 &&
              stalls.map((stall) => (
                <tr key={stall.reason}>
                  <Share stall={stall} />
                  <td class="wide" />
                </tr>
              ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
