import { useResponse } from "../api";
import { arrange, orderIn } from "../parts/arrange";
import { type Point, type Roof, Roofline } from "../parts/Roofline";
import { Await, NoRows, Remarks } from "../parts/States";
import { Table } from "../parts/Table";
import type { Rows, Value } from "../responses";
import { type PageProps, type Route, update } from "../route";
import { type Stall, Stalls } from "./Stalls";

const SHOWN = ["Kernel", "Time", "Bound by", "SM", "Memory", "DRAM", "Tensor", "Occupancy", "Launches", "Grid"];

interface Kernel {
  name: string;
  grid: string | null;
  block: string | null;
  total_ns: number | null;
  measured_ns: number | null;
  flops: number | null;
  dram_bytes: number | null;
  bound: string | null;
  verdict: string;
}

/** A report's rows with their fields by name. */
const records = <T,>({ columns, rows }: Rows) =>
  rows.map((row: Value[]) => Object.fromEntries(columns.map(({ key }, i) => [key, row[i]])) as T);

function Kernels({ route, report }: { route: Route; report: Rows }) {
  const { order, onOrder } = orderIn(route);
  const roofs = useResponse<Roof[]>("roofs", { trace: route.trace });
  const stalls = useResponse<Rows>("report", { trace: route.trace, name: "stalls" });
  const kernels = records<Kernel>(report);
  const chosen = route.get("row") ?? "0";
  const kernel = kernels[Number(chosen)];
  const label = ({ name }: Kernel) => report.labels[name] ?? name;
  const points = kernels.map((one, i): Point => {
    const perSecond = (amount: number | null) => (1e9 * Number(amount)) / (one.measured_ns || Number.NaN);
    return {
      key: String(i),
      title: label(one),
      rate: perSecond(one.flops),
      bytesPerSecond: perSecond(one.dram_bytes),
      timeNs: Number(one.total_ns),
      bound: one.bound,
    };
  });
  const isOf = (stall: Stall, one: Kernel) =>
    stall.name === one.name && stall.grid === one.grid && stall.block === one.block;
  return (
    <div class="split kernels">
      <div class="page">
        <Table
          table={report}
          only={SHOWN}
          flexible="Kernel"
          order={order}
          onOrder={onOrder}
          rows={arrange(report, "", order)}
          route={route}
          chosen={report.rows[Number(chosen)]}
          onChoose={(row) => update({ row: report.rows.indexOf(row) })}
        />
        {kernel && (
          <section class="inside" aria-label="Inside the kernel">
            <h2 class="clip" title={kernel.name}>
              {label(kernel)}
            </h2>
            <p>{kernel.verdict}</p>
            <Await answer={stalls}>
              {(all) => <Stalls route={route} stalls={records<Stall>(all).filter((stall) => isOf(stall, kernel))} />}
            </Await>
          </section>
        )}
        <Remarks notes={report.notes} />
      </div>
      <Await answer={roofs}>
        {(known) => (
          <Roofline
            points={points}
            roofs={known}
            totalNs={points.reduce((sum, point) => sum + point.timeNs, 0) || 1}
            chosen={chosen}
            onChoose={(row) => update({ row })}
          >
            Operations and DRAM's bytes are as the hardware counted them. A kernel with no arithmetic has no dot.
          </Roofline>
        )}
      </Await>
    </div>
  );
}

export function KernelsPage({ route }: PageProps) {
  return (
    <Await answer={useResponse<Rows>("report", { trace: route.trace, name: "counters" })}>
      {(report) =>
        report.rows.length > 0 ? (
          <Kernels route={route} report={report} />
        ) : (
          <NoRows icon="gpu" title="There are no counters here." notes={report.notes} route={route} />
        )
      }
    </Await>
  );
}
