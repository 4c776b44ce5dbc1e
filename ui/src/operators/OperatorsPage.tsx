import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useResponse } from "../api";
import { flops } from "../format";
import { arrange, orderIn } from "../parts/arrange";
import { SearchField, SpanChip } from "../parts/Controls";
import { type Point, type Roof, Roofline } from "../parts/Roofline";
import { Await, NoRows, Remarks } from "../parts/States";
import { Table } from "../parts/Table";
import type { Rows, Value } from "../responses";
import { narrowing, type PageProps, type Route, update } from "../route";

/** A row with less of the time would only stretch the axes. */
const LEAST_SHARE = 0.001;

/** The report's figures as numbers, which sort, in place of the terminal's words for them. */
const TITLES: Record<string, string> = {
  gpu_ns: "GPU",
  roof_percent: "Of its roof",
  peak: "Roof",
  flops_per_second: "Compute",
  bytes_per_second: "Memory",
};
const SHOWN = [
  "gpu_ns",
  "Operator",
  "Shapes",
  "roof_percent",
  "peak",
  "flops_per_second",
  "bytes_per_second",
  "Calls",
  "Line",
];

function plotOf({ columns }: Rows, rows: [string, Value[]][]): { points: Point[]; roofs: Roof[]; totalNs: number } {
  const roofs = new Map<string, Roof>();
  const place = (name: string) => columns.findIndex((column) => column.key === name);
  const timeOf = ([, row]: [string, Value[]]) => Number(row[place("gpu_ns")]);
  const totalNs = rows.reduce((sum, row) => sum + timeOf(row), 0);
  const points = rows
    .filter((row) => timeOf(row) >= LEAST_SHARE * totalNs)
    .map(([key, row]) => {
      const field = (name: string) => row[place(name)] ?? null;
      const [rate, peak] = [Number(field("flops_per_second")), Number(field("peak_flops_per_second"))];
      if (rate > 0 && peak > 0) {
        const name = `${field("precision")} ${flops(peak)}/s`;
        roofs.set(name, { name, rate: peak, bytesPerSecond: Number(field("peak_bytes_per_second")) });
      }
      return {
        key,
        title: `${field("short_name")} ${field("label") ?? ""}`,
        rate,
        bytesPerSecond: Number(field("bytes_per_second")),
        timeNs: Number(field("gpu_ns")),
        bound: field("bound") as string | null,
      };
    });
  return { points, roofs: [...roofs.values()], totalNs };
}

const NAMING = ["operator", "shapes", "dtypes", "backward", "location"];

/** Rows change places while a recording grows. */
function useSameRow(report: Rows, chosen: string | undefined): void {
  const before = useRef(report);
  useLayoutEffect(() => {
    const old = before.current === report ? undefined : before.current.rows[Number(chosen)];
    before.current = report;
    const naming = report.columns.flatMap(({ name }, i) => (NAMING.includes(name) ? i : []));
    const row = old && report.rows.findIndex((other) => naming.every((i) => other[i] === old[i]));
    if (row !== undefined) update({ row: row < 0 ? undefined : row });
  }, [report]);
}

function Operators({ route, report }: { route: Route; report: Rows }) {
  const { order, onOrder } = orderIn(route);
  const [search, chosen] = [route.get("search") ?? "", route.get("row")];
  useSameRow(report, chosen);
  const table = useMemo(
    () => ({
      ...report,
      columns: report.columns.map((column) => {
        const title = TITLES[column.name] ?? column.title;
        return { ...column, title: [column.name, title].some((one) => SHOWN.includes(one)) ? title : "" };
      }),
    }),
    [report],
  );
  const rows = useMemo(() => arrange(table, search, order), [table, search, route.get("sort")]);
  const matching = new Set(rows);
  const plot = plotOf(
    report,
    report.rows.map((row, i): [string, Value[]] => [String(i), row]).filter(([, row]) => matching.has(row)),
  );
  return (
    <>
      <div class="split operators">
        <Table
          table={table}
          only={SHOWN}
          flexible="Shapes"
          rows={rows}
          route={route}
          order={order}
          onOrder={onOrder}
          chosen={report.rows[Number(chosen)]}
          onChoose={(row) => update({ row: report.rows.indexOf(row) })}
        />
        <Roofline {...plot} chosen={chosen} onChoose={(row) => update({ row })}>
          Copies, fused kernels whose arithmetic is not known, and the smallest rows have no dot.
        </Roofline>
      </div>
      <Remarks notes={report.notes} />
    </>
  );
}

export function OperatorsPage({ route }: PageProps) {
  const answer = useResponse<Rows>("report", { trace: route.trace, name: "operators", ...narrowing(route) });
  return (
    <div class="page">
      <div class="toolbar">
        <span class="muted clip">What each kernel computes, and how near that comes to what the GPU can do.</span>
        <SpanChip route={route} />
        <span class="fill" />
        <SearchField
          label="Find operators"
          value={route.get("search") ?? ""}
          onInput={(text) => update({ search: text || undefined })}
        />
      </div>
      <Await answer={answer}>
        {(report) =>
          report.rows.some(([operator]) => operator !== "[no operator]") ? (
            <Operators route={route} report={report} />
          ) : (
            <NoRows icon="operators" title="There are no operators here." notes={report.notes} route={route} />
          )
        }
      </Await>
    </div>
  );
}
