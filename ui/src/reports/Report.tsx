import { holds, isSaved } from "../api";
import { count, counted, duration } from "../format";
import { useSettled } from "../kept";
import { orderIn } from "../parts/arrange";
import { SearchField, SpanChip } from "../parts/Controls";
import { Await, NoRows, Remarks } from "../parts/States";
import { Table } from "../parts/Table";
import type { ListedReport, Rows, Value } from "../responses";
import { amended, narrowing, type Route, update } from "../route";
import { CsvButton } from "./CsvButton";
import { HistogramPanel } from "./HistogramPanel";
import { useRows } from "./useRows";

/** @param all how many there are with no filter, if the page has them all */
export function rowCount(shown: number, isCut: boolean, all = shown): string {
  if (isCut) return `The first ${count(shown)} rows`;
  return shown < all ? `${count(shown)} of ${counted(all, "row")}` : counted(shown, "row");
}

function kernelTotals({ columns }: Rows, rows: Value[][]): string {
  const sum = (key: string) => {
    const at = columns.findIndex((column) => column.key === key);
    return rows.reduce((total, row) => total + Number(row[at]), 0);
  };
  return `, ${counted(sum("count"), "launch", "launches")}, ${duration(sum("total_ns"))}`;
}

export function Report({ route, name, question, takesSpeedups, listsKernels }: { route: Route } & ListedReport) {
  const filter = route.get("filter") ?? "";
  const { order, onOrder } = orderIn(route);
  const speedup = useSettled(route.get("speedup") ?? "");
  const parameters = { trace: route.trace, name, speedup: speedup || undefined, ...narrowing(route) };
  const { answer, rows, isEmpty, csvParameters } = useRows("report", parameters, order, filter);
  const table = answer.value;
  const at = table?.columns.findIndex((column) => column.unit === "kernel") ?? -1;
  const asked = route.get("kernel");
  const chosen =
    rows.find((row) => at >= 0 && row[at] === asked) ?? (listsKernels && (filter || !asked) ? rows[0] : undefined);
  const kernel = chosen?.[at]?.toString() ?? (filter ? undefined : asked);
  return (
    <div class="page">
      <div class="toolbar">
        <h1 class="clip" title={question}>
          {question}
        </h1>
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
        {table && !isEmpty && (
          <output class="muted">
            {rowCount(rows.length, !table.complete, table.rows.length)}
            {listsKernels && table.complete && kernelTotals(table, rows)}
          </output>
        )}
        <SearchField
          label="Filter"
          value={filter}
          onInput={(text) => update({ filter: text || undefined, top: undefined })}
        />
        <CsvButton file={`${name}.csv`} parameters={csvParameters} columns={table?.columns} rows={rows} />
      </div>
      <Await answer={answer}>
        {(value) =>
          isEmpty ? (
            <NoRows icon="reports" title="This report has no rows." notes={value.notes} route={route} />
          ) : (
            <>
              <Table
                table={value}
                rows={rows}
                route={route}
                order={order}
                onOrder={onOrder}
                chosen={listsKernels ? chosen : undefined}
                kernelLink={(one) => amended({ kernel: one })}
              />
              <Remarks notes={value.notes} />
            </>
          )
        }
      </Await>
      {kernel !== undefined && holds("histogram", { trace: route.trace, kernel }) && (
        <HistogramPanel route={route} kernel={kernel} />
      )}
    </div>
  );
}
