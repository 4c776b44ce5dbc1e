import { isSaved, useResponse } from "../api";
import { SpanChip } from "../parts/Controls";
import { Await, Prose } from "../parts/States";
import { Table } from "../parts/Table";
import type { ListedReport, Rows, Screen } from "../responses";
import { narrowing, type Route, toKernel } from "../route";
import { CsvButton } from "./CsvButton";

/** A report as the terminal lays it out. */
export function ScreenReport({ route, name, question }: { route: Route } & ListedReport) {
  const parameters = { trace: route.trace, name, ...narrowing(route) };
  const answer = useResponse<Screen>("screen", parameters);
  const saved = useResponse<Rows>("report", isSaved ? parameters : undefined).value;
  return (
    <div class="page">
      <div class="toolbar">
        <h1 class="clip">{question}</h1>
        <SpanChip route={route} />
        <span class="fill" />
        <CsvButton file={`${name}.csv`} parameters={parameters} columns={saved?.columns} rows={saved?.rows} />
      </div>
      <Await answer={answer}>
        {({ blocks }) => (
          <div class="screen">
            {blocks.map(({ kind, text, table }, i) =>
              table ? (
                <Table key={i} table={table} kernelLink={(kernel) => toKernel(kernel, { span: route.get("span") })} />
              ) : kind === "heading" ? (
                <h2 key={i}>{text}</h2>
              ) : kind === "verbatim" ? (
                <pre key={i}>{text}</pre>
              ) : (
                <p key={i}>
                  <Prose text={text} />
                </p>
              ),
            )}
          </div>
        )}
      </Await>
    </div>
  );
}
