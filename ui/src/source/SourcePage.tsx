import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useResponse } from "../api";
import { baseName, count, duration, percent } from "../format";
import { useKeys } from "../keys";
import { Choice, Meter } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { Await, Empty } from "../parts/States";
import type { Costs, SourceFile, SourceText } from "../responses";
import { amended, link, type PageProps, type Route, update } from "../route";
import { Code } from "./Code";
import { highlight } from "./highlight";
import { LinePanel, MEASURES } from "./LinePanel";

const sumOf = ({ gpuNs, cpuNs, waitNs }: Costs) => gpuNs + cpuNs + waitNs;

const ORIGINS: Record<SourceText["origin"], string> = {
  disk: "",
  unchecked: "This is the file as it is now. The trace can't tell whether it has changed since.",
  changed: "The file has changed since it was recorded, so these are the lines that the trace kept.",
  trace: "The whole file is not here, so these are the lines that the trace kept.",
};

interface ListingProps {
  file: SourceFile;
  text: SourceText;
  which: "own" | "total";
  chosen: number | undefined;
}

function Listing({ file, text, which, chosen }: ListingProps) {
  const costs = useMemo(() => new Map(file.lines.map((line) => [line.line, line[which]])), [file, which]);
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
  const most = Math.max(...[...costs.values()].flatMap((line) => MEASURES.map(({ field }) => line[field])));
  const marked = useRef<HTMLTableRowElement>(null);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: "center" }), [file.path]);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: "nearest" }), [chosen]);
  return (
    <div class="table listing">
      <table>
        <thead>
          <tr>
            {MEASURES.map(({ title }) => (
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
                {MEASURES.map(({ field, title, style }) => (
                  <td key={title} class="number">
                    {line && line[field] > 0 && (
                      <span class="metered">
                        {duration(line[field])}
                        <Meter share={line[field] / most} style={style} />
                      </span>
                    )}
                  </td>
                ))}
                <td class="number">{line && line.launches > 0 && count(line.launches)}</td>
                <td class="number line-number">{line ? <a href={amended({ line: number })}>{number}</a> : number}</td>
                <Code pieces={code[i]} />
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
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
  const chosen = Number(route.get("line")) || lines.toSorted((a, b) => sumOf(b.own) - sumOf(a.own))[0]?.line;
  const which = route.get("costs") === "total" ? "total" : "own";
  const line = lines.find((one) => one.line === chosen);
  const step = (by: number) =>
    update({ line: lines[lines.findIndex((one) => one.line === chosen) + by]?.line ?? chosen });
  useKeys({ ArrowUp: () => step(-1), ArrowDown: () => step(1) });
  return (
    <div class="split">
      <nav class="side-list" aria-label="Files">
        <h2>Your files</h2>
        {files.map(({ path, ownNs }) => (
          <a
            key={path}
            href={link("source", { file: path, costs: route.get("costs") })}
            title={path}
            aria-current={path === file?.path}
          >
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
                <div class="toolbar">
                  <Choice
                    options={[
                      ["own", "Own"],
                      ["total", "With what it calls"],
                    ]}
                    value={which}
                    onChange={(costs) => update({ costs })}
                  />
                  <span class="muted clip">
                    {which === "own"
                      ? "Time goes to your innermost line, as in the report of lines."
                      : "A line also has the time of your other lines that it calls."}
                  </span>
                </div>
                {ORIGINS[value.origin] && (
                  <p class="banner">
                    <Icon name="note" />
                    {Object.keys(value.lines).length > 0
                      ? ORIGINS[value.origin]
                      : "The file is not on this machine, and the trace has none of its text."}
                  </p>
                )}
                <Listing key={file.path} file={file} text={value} which={which} chosen={chosen} />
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
