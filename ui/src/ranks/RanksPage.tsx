import { ask, useResponse } from "../api";
import { Card, Choice } from "../parts/Controls";
import { Await, Empty } from "../parts/States";
import type { Layout } from "../responses";
import { around, intervalText, link, type PageProps, type Route, update } from "../route";
import { HeatMap } from "./HeatMap";
import { type Cell, type RankSteps, TITLES } from "./steps";

const MAX_PINNED = 6;

/** Pins the rank's tracks above the others, which may be a thousand. */
async function open(trace: number, steps: RankSteps, { row, column }: Cell): Promise<void> {
  const pins: string[] = [];
  let inRank = false;
  for (const group of (await ask<Layout>("layout", { trace })).groups) {
    if (group.icon === "process") inRank = group.title === `Rank ${steps.ranks[row]}`;
    if (inRank) pins.push(...group.tracks.map((track) => track.id));
  }
  const interval = { start: steps.starts[column] ?? 0, end: steps.starts[column + 1] ?? 0 };
  location.assign(
    link("timeline", { view: intervalText(around(interval, 0.1)), pin: pins.slice(0, MAX_PINNED).join() }),
  );
}

function Job({ route, steps }: { route: Route; steps: RankSteps }) {
  const known = steps.measures.filter(({ values }) => values.some((value) => value >= 0));
  const measure = known.find(({ name }) => name === route.get("measure")) ?? known[0];
  const whole = { gridColumn: "1 / -1" };
  return (
    <div class="dashboard">
      <div style={whole}>
        <Card title="Who holds the others up?" more={["Every rank", link("reports", { name: "ranks" })]}>
          {steps.remarks.map((remark) => (
            <p key={remark}>{remark}</p>
          ))}
        </Card>
      </div>
      <div style={whole}>
        <Card title={`Ranks by ${steps.unit}`} more={["Every collective", link("reports", { name: "collectives" })]}>
          {measure ? (
            <>
              <div style={{ display: "flex", marginBottom: "10px" }}>
                <Choice
                  options={known.map(({ name }) => [name, TITLES[name] ?? name])}
                  value={measure.name}
                  onChange={(name) => update({ measure: name })}
                />
              </div>
              <HeatMap steps={steps} values={measure.values} onOpen={(cell) => open(route.trace, steps, cell)} />
            </>
          ) : (
            <Empty
              title="This trace has no steps and no collectives."
              hint="Put a range named `step` around each step."
            />
          )}
        </Card>
      </div>
    </div>
  );
}

export function RanksPage({ route }: PageProps) {
  return (
    <Await answer={useResponse<RankSteps>("ranks", { trace: route.trace })}>
      {(steps) => <Job route={route} steps={steps} />}
    </Await>
  );
}
