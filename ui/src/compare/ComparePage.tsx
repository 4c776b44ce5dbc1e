import { useResponse } from "../api";
import { FlamePage } from "../flame/FlamePage";
import { Choice } from "../parts/Controls";
import { Await } from "../parts/States";
import type { Changes } from "../responses";
import { amended, type PageProps } from "../route";
import { AlignedTimelines } from "./AlignedTimelines";
import { Differences } from "./Differences";

export function ComparePage({ route, contents }: PageProps) {
  const tab = route.get("tab") ?? "differences";
  const changes = useResponse<Changes>("changes", tab === "timelines" ? undefined : {});
  const tabs = (
    <Choice
      options={[
        ["differences", "Differences"],
        ["flame", "Flame graph"],
        ["timelines", "Timelines"],
      ]}
      value={tab}
      onChange={(value) => location.assign(amended({ tab: value }))}
    />
  );
  if (tab === "timelines") return <AlignedTimelines route={route} names={contents.traces} tabs={tabs} />;
  // Traces that have only totals can't be compared by time, but their flame graphs can.
  if (tab === "flame" && (changes.value ?? changes.failure))
    return <FlamePage route={route} comparison={{ tabs, hasSteps: changes.value?.perStep ?? false }} />;
  return (
    <>
      <div class="toolbar">{tabs}</div>
      <Await answer={changes}>{(value) => <Differences names={contents.traces} {...value} />}</Await>
    </>
  );
}
