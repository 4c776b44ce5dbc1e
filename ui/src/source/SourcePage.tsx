import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useResponse } from "../api";
import { baseName, count, duration, percent } from "../format";
import { useKeys } from "../keys";
import { Meter } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { Await, Empty } from "../parts/States";
import { Totals } from "../parts/Totals";
import type { LineCosts, SourceFile, SourceText } from "../responses";
import { link, type PageProps, type Route, toLine, update } from "../route";
import { Code } from "./Code";
import { highlight } from "./highlight";

const MEASURES = [
  ["gpuNs", "GPU", "busy"],
  ["cpuNs", "CPU", "cpu"],
  ["waitNs", "Waiting", "gpu_wait"],
] as const;

const ORIGINS: Record<SourceText["origin"], string> = {
  disk: "",
  unchecked: "This is the file as it is now. The trace can't tell whether it has changed since.",
  changed: "The file has changed since it was recorded, so these are the lines that the trace kept.",
  trace: "The whole file is not here, so these are the lines that the trace kept.",
};

function Listing({ file, text, chosen }: { file: SourceFile; text: SourceText; chosen: number | undefined }) {
  const costs = useMemo(() => new Map(file.lines.map((line) => [line.line, line])), [file]);
  const numbers = useMemo(
    () => [...new Set([...Object.keys(text.lines).map(Number), ...costs.keys()])].sort((a, b) => a - b),
    [text],
  );
  const code = useMemo(
    () =>
      highlight(
        file.path,
        numbers.map((number) => text.lines[number] ?? ""),
      ),
    [text],
  );
  const most = Math.max(...file.lines.flatMap((line) => MEASURES.map(([measure]) => line[measure])));
  const marked = useRef<HTMLTableRowElement>(null);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: "center" }), [file.path]);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: "nearest" }), [chosen]);
  return (
    <div class="table listing">
      <table>
        <thead>
          <tr>
            {MEASURES.map(([, title]) => (
              <th key={title} class="number">
                {title}
              </th>
            ))}
            <th class="number">Launches</th>
            <th />
            <th class="words wide" title={file.path}>
              {file.path}
            </th>
          </tr>
        </thead>
        <tbody>
          {numbers.map((number, i) => {
            const line = costs.get(number);
            const classes = [
              number === chosen && "chosen",
              line && "costly",
              i > 0 && numbers[i - 1] !== number - 1 && "after-gap",
            ];
            return (
              <tr
                key={number}
                ref={number === chosen ? marked : undefined}
                class={classes.filter(Boolean).join(" ")}
                aria-current={number === chosen}
                onClick={() => line && update({ line: number })}
              >
                {MEASURES.map(([measure, title, style]) => (
                  <td key={title} class="number">
                    {line && line[measure] > 0 && (
                      <span class="metered">
                        {duration(line[measure])}
                        <Meter share={line[measure] / most} style={style} />
                      </span>
                    )}
                  </td>
                ))}
                <td class="number">{line && line.launches > 0 && count(line.launches)}</td>
                <td class="number line-number">{line ? <a href={toLine(file.path, number)}>{number}</a> : number}</td>
                <Code pieces={code[i]} />
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function LinePanel({ file, line }: { file: SourceFile; line: LineCosts }) {
  const place = `${baseName(file.path)}:${line.line}`;
  return (
    <section class="drawer line-panel" aria-label="Selected line">
      <header>
        <h2>{place}</h2>
        <span class="muted fill">
          {line.work.length > 0 ? "The heaviest GPU work that it launches" : "This line launches no GPU work."}
        </span>
        <a
          class="button"
          href={link("flame", {
            search: place,
            measure: line.gpuNs > 0 ? "gpu" : line.cpuNs >= line.waitNs ? "cpu" : "wait",
            frames: "all",
          })}
        >
          Flame graph
        </a>
        {line.cpuNs + line.waitNs > 0 && (
          <a class="button" href={link("timeline", { search: place })}>
            Timeline
          </a>
        )}
      </header>
      {line.work.length > 0 && <Totals totals={line.work} />}
    </section>
  );
}

function Files({ route, files }: { route: Route; files: SourceFile[] }) {
  const asked = route.get("file");
  const file =
    files.find(({ path }) => path === asked) ??
    files.find(({ path }) => asked === undefined || path.endsWith(`/${asked}`));
  const text = useResponse<SourceText>("source", file && { trace: route.trace, file: file.path });
  const whole = files.reduce((sum, one) => sum + one.ownNs, 0) || 1;
  const lines = file?.lines ?? [];
  const chosen = Number(route.get("line")) || lines.toSorted((a, b) => b.ownNs - a.ownNs)[0]?.line;
  const line = lines.find((one) => one.line === chosen);
  const step = (by: number) =>
    update({ line: lines[lines.findIndex((one) => one.line === chosen) + by]?.line ?? chosen });
  useKeys({ ArrowUp: () => step(-1), ArrowDown: () => step(1) });
  return (
    <div class="split">
      <nav class="side-list" aria-label="Files">
        <h2>Your files</h2>
        {files.map(({ path, ownNs }) => (
          <a key={path} href={link("source", { file: path })} title={path} aria-current={path === file?.path}>
            <span class="clip fill">{baseName(path)}</span>
            <span class="muted">{percent(ownNs / whole)}</span>
          </a>
        ))}
      </nav>
      <div class="page">
        {!file ? (
          <Empty
            icon="source"
            title={`${asked} is not one of your files in this trace.`}
            hint="Choose one on the left."
          />
        ) : (
          <Await answer={text}>
            {(value) => (
              <>
                {ORIGINS[value.origin] && (
                  <p class="banner">
                    <Icon name="note" />
                    {Object.keys(value.lines).length > 0
                      ? ORIGINS[value.origin]
                      : "The file is not on this machine, and the trace has none of its text."}
                  </p>
                )}
                <Listing key={file.path} file={file} text={value} chosen={chosen} />
                {line && <LinePanel file={file} line={line} />}
              </>
            )}
          </Await>
        )}
      </div>
    </div>
  );
}

export function SourcePage({ route }: PageProps) {
  return (
    <Await answer={useResponse<SourceFile[]>("lines", { trace: route.trace })}>
      {(files) =>
        files.length > 0 ? (
          <Files route={route} files={files} />
        ) : (
          <Empty
            icon="source"
            title="This trace names none of your lines."
            hint="Record with `warpline PROGRAM`, compiling native code with `-g`. The PyTorch profiler needs `with_stack=True`."
          />
        )
      }
    </Await>
  );
}
