import { useEffect, useState } from "preact/hooks";
import { edition, given, isSaved, useResponse } from "../api";
import { count, counted, sentence } from "../format";
import { SearchField, SpanChip } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { Await, Empty, Remarks } from "../parts/States";
import { type Order, Table } from "../parts/Table";
import type { ListedReport, Rows } from "../responses";
import { link, narrowing, type PageProps, type Route, update } from "../route";
import { download, downloadRows } from "./download";
import { HistogramPanel } from "./HistogramPanel";
import { SqlBox } from "./SqlBox";

const TYPING_PAUSE_MS = 400;

const titleOf = (name: string) =>
  sentence(name.replaceAll("-", " ").replace(/^(gpu|api)/, (word) => word.toUpperCase()));

/** A value, once it has stopped changing. */
function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function Report({ route, name, question, takesSpeedups, listsKernels }: { route: Route } & ListedReport) {
  const filter = route.get("filter") ?? "";
  const sort = route.get("sort");
  const order: Order | undefined = sort
    ? { column: Math.abs(Number(sort)), descending: sort.startsWith("-") }
    : undefined;
  const speedup = useSettled(route.get("speedup") ?? "");
  const parameters = { trace: route.trace, name, speedup: speedup || undefined, ...narrowing(route) };
  const first = useResponse<Rows>("report", parameters);
  // Rows that the page does not hold may come first, or pass the filter.
  const settled = useSettled(filter);
  const askAgain = first.value?.complete === false && !isSaved && (order || settled);
  const rest = { sort: order?.column, descending: order?.descending ? 1 : undefined, filter: settled || undefined };
  const arranged = useResponse<Rows>("report", askAgain ? { ...parameters, ...rest } : undefined);
  const answer = askAgain ? arranged : first;
  const table = answer.value;
  const kernelColumn = table?.columns.findIndex((column) => column.unit === "kernel") ?? -1;
  const kernel = route.get("kernel") ?? (listsKernels ? table?.rows[0]?.[kernelColumn]?.toString() : undefined);
  const save = () =>
    isSaved
      ? table && downloadRows(`${name}.csv`, table)
      : download(`${name}.csv`, `csv?${new URLSearchParams(given({ ...parameters, edition }))}`);
  return (
    <div class="page">
      <div class="toolbar">
        <h1 class="clip">{question}</h1>
        {takesSpeedups && !isSaved && (
          <div class="search">
            <input
              aria-label="Speed-up"
              placeholder="gemm*=2"
              spellcheck={false}
              value={route.get("speedup") ?? ""}
              onInput={(event) => update({ speedup: event.currentTarget.value || undefined })}
            />
          </div>
        )}
        <SpanChip route={route} />
        <span class="fill" />
        {table && (
          <span class="muted">
            {table.complete ? counted(table.rows.length, "row") : `The first ${count(table.rows.length)} rows`}
          </span>
        )}
        <SearchField label="Filter" value={filter} onInput={(text) => update({ filter: text || undefined })} />
        <button type="button" disabled={!table} onClick={save}>
          <Icon name="download" />
          CSV
        </button>
      </div>
      <Await answer={answer}>
        {(rows) =>
          first.value?.rows.length === 0 ? (
            <Empty
              icon="reports"
              title="This report has no rows."
              hint={rows.notes.length > 0 ? "" : "The trace holds nothing of this kind."}
            />
          ) : (
            <Table
              table={rows}
              filter={filter}
              order={order}
              kernel={kernel}
              onOrder={(next) => update({ sort: `${next.descending ? "-" : ""}${next.column}` })}
              kernelLink={(chosen) =>
                link("reports", { name, sort, filter: filter || undefined, span: route.get("span"), kernel: chosen })
              }
            />
          )
        }
      </Await>
      <Remarks notes={table?.notes ?? []} />
      {kernel !== undefined && <HistogramPanel route={route} kernel={kernel} />}
    </div>
  );
}

export function ReportsPage({ route, contents }: PageProps) {
  const name = route.get("name") ?? "kernels";
  const report = contents.reports.find((one) => one.name === name);
  const entry = (target: string, title: string, hint: string) => (
    <a
      key={target}
      href={link("reports", { name: target, span: route.get("span") })}
      title={hint}
      aria-current={target === name}
    >
      {title}
    </a>
  );
  return (
    <div class="split">
      <nav class="side-list" aria-label="Reports">
        {!isSaved && entry("sql", "SQL", "Ask a question of your own")}
        <h2>Reports</h2>
        {contents.reports.map((one) => entry(one.name, titleOf(one.name), one.question))}
      </nav>
      {report ? (
        <Report key={name} route={route} {...report} />
      ) : name === "sql" ? (
        <SqlBox route={route} />
      ) : (
        <Empty icon="reports" title={`There is no report named ${name}.`} hint="Choose one on the left." />
      )}
    </div>
  );
}
