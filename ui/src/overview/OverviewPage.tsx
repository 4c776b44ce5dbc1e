import { useResponse } from "../api";
import { colourOf } from "../colours";
import { count, counted, duration, percent, sentence } from "../format";
import { Card, Swatch } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { Await, Prose } from "../parts/States";
import { Table } from "../parts/Table";
import { withTip } from "../parts/tooltip";
import type { Overview, StepTimes, Usage } from "../responses";
import { intervalText, link, type PageProps } from "../route";
import { AdviceCard } from "./AdviceCard";
import { StepsChart } from "./StepsChart";
import { UsageChart } from "./UsageChart";

const toReport = (name: string) => link("reports", { name });

/** Where a part of the wall time can be seen in detail. */
function evidenceOf(cause: string): string {
  const reports: Record<string, string> = {
    kernels: "kernels",
    copies: "copies",
    start_up: "compile",
    gpu_wait: "calls",
  };
  const measures: Record<string, string> = { cpu: "cpu", input: "wait", waiting: "wait" };
  const [report, measure] = [reports[cause], measures[cause]];
  return report ? toReport(report) : measure ? link("flame", { measure }) : link("timeline");
}

function Figure({ label, value, note, href }: { label: string; value: string; note?: string; href: string }) {
  return (
    <a class="figure" href={href}>
      <span>{label}</span>
      <b>
        {value}
        {note && <small>{note}</small>}
      </b>
    </a>
  );
}

function WallTime({ overview: { split, wallNs } }: { overview: Overview }) {
  const parts = split.filter(({ cause, ns }) => ns > (cause === "kernels" ? 0 : wallNs / 250));
  return (
    <Card title="Where the time went" class="whole">
      <div class="split-bar">
        {parts.map(({ cause, label, ns }) => (
          <a
            key={cause}
            href={evidenceOf(cause)}
            style={{ flexGrow: String((1000 * ns) / wallNs), background: colourOf(cause) }}
            {...withTip(sentence(label), `${duration(ns)}, ${percent(ns / wallNs)}`)}
          >
            {ns > wallNs * 0.05 && percent(ns / wallNs)}
            {ns > wallNs * 0.17 && <span> {sentence(label)}</span>}
          </a>
        ))}
      </div>
      <p class="legend">
        {parts.map(({ cause, label, ns }) => (
          <a key={cause} href={evidenceOf(cause)}>
            <Swatch style={cause} />
            {sentence(label)}
            <b>{duration(ns)}</b>
          </a>
        ))}
      </p>
    </Card>
  );
}

function Phases({ loop, wallNs }: { loop: NonNullable<Overview["loop"]>; wallNs: number }) {
  const to = (start: number, end: number) => link("timeline", { view: intervalText({ start, end }) });
  return (
    <p class="muted">
      <a href={to(0, loop.start)}>Start-up {duration(loop.start)}</a>
      <span>│</span>
      <a href={to(loop.start, loop.end)}>
        {loop.estimated && "about "}
        {counted(loop.steps, "step", "steps")} of {duration(loop.stepNs)}
      </a>
      <span>│</span>
      <a href={to(loop.end, wallNs)}>exit {duration(wallNs - loop.end)}</a>
    </p>
  );
}

function Run({ trace, name, overview }: { trace: number; name: string; overview: Overview }) {
  const usage = useResponse<Usage>("usage", { trace });
  const steps = useResponse<StepTimes>("steps", { trace }).value;
  const { onlyTotals, wallNs, busyNs, gpuSpanNs, steadyFrom, loop, remarks } = overview;
  const about = overview.isEstimate ? "≈ " : "";
  const lost = remarks.losses.reduce((sum, loss) => sum + loss.count, 0);
  const steady = loop && steadyFrom !== null && busyNs > 0 ? { start: steadyFrom, end: loop.end } : undefined;
  return (
    <div class="dashboard">
      <header class="headline whole">
        <div class="fill">
          <h1 class="clip" title={overview.command}>
            {overview.command || name}
          </h1>
          <p class="muted">
            <span class="clip">
              {overview.devices.join(", ") || (busyNs > 0 || onlyTotals ? "Unnamed GPU" : "No GPU work")}
            </span>
            {lost === 0 && (
              <span class="tag good">
                <Icon name="check" />
                Nothing lost
              </span>
            )}
          </p>
          {loop && <Phases loop={loop} wallNs={wallNs} />}
        </div>
        <Figure label="Wall time" value={onlyTotals ? "unknown" : duration(wallNs)} href={link("timeline")} />
        {!onlyTotals && (
          <Figure
            label={gpuSpanNs < wallNs ? "GPU busy while traced" : "GPU busy"}
            value={about + percent(busyNs / (gpuSpanNs || 1))}
            href={toReport("idle")}
          />
        )}
        {steady && (
          <Figure
            label="After warm-up"
            value={percent(overview.steadyBusyNs / (steady.end - steady.start || 1))}
            note="busy"
            href={link("timeline", { view: intervalText(steady) })}
          />
        )}
        <Figure label="Kernels" value={about + count(overview.kernelCount)} href={toReport("kernels")} />
      </header>
      {lost > 0 && (
        <Card
          title="Lost or repaired"
          class="whole losses"
          more={["Details", link("reports", { name: "sql", query: "FROM losses" })]}
        >
          {remarks.losses.map((loss) => (
            <p key={loss.cause + loss.detail}>
              <Icon name="warning" />
              <span>
                {count(loss.count)} <Prose text={loss.detail} />
              </span>
            </p>
          ))}
        </Card>
      )}
      {overview.memory.length > 0 && (
        <Card title="Memory" class="whole" more={["What held it", link("memory")]}>
          {overview.memory.map((words) => (
            <p key={words}>{words}</p>
          ))}
        </Card>
      )}
      {wallNs > 0 && <WallTime overview={overview} />}
      {busyNs > 0 && (
        <Card
          title="GPU use over time"
          class={steps?.count ? "" : "whole"}
          note="and why it was idle"
          more={["Timeline", link("timeline")]}
        >
          <Await answer={usage}>{(value) => <UsageChart usage={value} />}</Await>
        </Card>
      )}
      {steps && steps.count > 0 && (
        <Card title="Step times" note={`from ${steps.origin}`} more={["All steps", toReport("steps")]}>
          <StepsChart steps={steps} />
        </Card>
      )}
      {overview.advice.length > 0 && <AdviceCard advice={overview.advice} />}
      <Card title="Your lines" more={["Source", link("source")]}>
        {overview.lines.rows.length > 0 ? (
          <Table table={overview.lines} only={["Line", "source", "gpu_ns", "cpu_ns", "gpu_wait_ns"]} />
        ) : (
          <p class="none">
            <Prose text="This trace has no stacks. `warpline PROGRAM` records them." />
          </p>
        )}
      </Card>
      <Card title="Kernels" more={["All kernels", toReport("kernels")]}>
        {overview.kernels.rows.length > 0 ? (
          <Table table={overview.kernels} only={["name", "count", "total_ns", "percent"]} />
        ) : (
          <p class="none">No kernel ran.</p>
        )}
      </Card>
      {overview.copies.rows.length > 0 && (
        <Card title="Copies" class="whole" more={["All copies", toReport("copies")]}>
          <Table table={overview.copies} />
        </Card>
      )}
      {remarks.notices.length > 0 && (
        <Card title="Notes" class="whole notes">
          {remarks.notices.map(({ message }) => (
            <p key={message}>
              <Icon name="note" />
              <span>
                <Prose text={message} />
              </span>
            </p>
          ))}
        </Card>
      )}
    </div>
  );
}

export function OverviewPage({ route: { trace }, contents }: PageProps) {
  return (
    <Await answer={useResponse<Overview>("overview", { trace })}>
      {(overview) => <Run trace={trace} name={contents.traces[trace] ?? ""} overview={overview} />}
    </Await>
  );
}
