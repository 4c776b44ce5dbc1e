import { isSaved, useResponse } from "../api";
import { count, counted, duration, percent } from "../format";
import { Card } from "../parts/Controls";
import { Icon } from "../parts/Icon";
import { Sentences, TroubleTag, troubleOf } from "../parts/Outcome";
import { Await, Prose } from "../parts/States";
import { Table } from "../parts/Table";
import type { Outcome, Overview, StepTimes, Usage } from "../responses";
import { intervalText, link, type PageProps, type Route } from "../route";
import { AdviceCard } from "./AdviceCard";
import { StepsChart } from "./StepsChart";
import { UsageChart } from "./UsageChart";
import { WallTime } from "./WallTime";

const toReport = (name: string) => link("reports", { name });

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

function Said({ outcome }: { outcome: Outcome }) {
  const { troubles, reasons, losses, notes } = outcome;
  if (reasons.length + losses.length + notes.length === 0) return null;
  const details = losses.length > 0 && !isSaved ? link("reports", { name: "sql", query: "FROM losses" }) : undefined;
  return (
    <Card
      title={troubles.length > 0 ? "What went wrong" : losses.length > 0 ? "Lost or repaired" : "Notes"}
      class={troubleOf(outcome) ? "whole losses" : "whole"}
      more={["The losses", details]}
    >
      <Sentences outcome={outcome} />
    </Card>
  );
}

function Run({ route, name, overview }: { route: Route; name: string; overview: Overview }) {
  const { trace } = route;
  const usage = useResponse<Usage>("usage", { trace });
  const steps = useResponse<StepTimes>("steps", { trace }).value;
  const { onlyTotals, wallNs, busyNs, gpuSpanNs, steadyFrom, loop, outcome } = overview;
  const about = overview.estimated ? "≈ " : "";
  const noWork = gpuSpanNs > 0 ? "No GPU work" : "GPU not traced";
  const steady = loop && steadyFrom !== null && busyNs > 0 ? { start: steadyFrom, end: loop.end } : undefined;
  return (
    <div class="dashboard">
      <header class="headline whole">
        <div class="fill">
          <div class="title">
            <h1 class="clip" title={overview.command}>
              {overview.command || name}
            </h1>
            <TroubleTag outcome={outcome} />
          </div>
          <p class="muted">
            <span class="clip">
              {overview.devices.join(", ") || (busyNs > 0 || onlyTotals ? "Unnamed GPU" : noWork)}
            </span>
            {!troubleOf(outcome) && (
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
            value={gpuSpanNs > 0 ? about + percent(busyNs / gpuSpanNs) : "unknown"}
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
      {overview.memory.length > 0 && (
        <Card
          title="Memory"
          class={troubleOf(outcome) ? "whole losses" : "whole"}
          more={["What held it", link("memory")]}
        >
          {overview.memory.map((words) => (
            <p key={words}>
              <Prose text={words} />
            </p>
          ))}
        </Card>
      )}
      <Said outcome={outcome} />
      {wallNs > 0 && <WallTime route={route} overview={overview} />}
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
          <StepsChart steps={steps} meanNs={loop?.stepNs} />
        </Card>
      )}
      {overview.verdict && <AdviceCard verdict={overview.verdict} advice={overview.advice} />}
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
          <p class="none">
            <Prose text="No kernel finished. If the program uses a GPU, `warpline doctor` says why none was seen." />
          </p>
        )}
      </Card>
      {overview.copies.rows.length > 0 && (
        <Card title="Copies" class="whole" more={["All copies", toReport("copies")]}>
          <Table table={overview.copies} />
        </Card>
      )}
    </div>
  );
}

export function OverviewPage({ route, contents }: PageProps) {
  const { trace } = route;
  return (
    <Await answer={useResponse<Overview>("overview", { trace })}>
      {(overview) => <Run route={route} name={contents.traces[trace] ?? ""} overview={overview} />}
    </Await>
  );
}
