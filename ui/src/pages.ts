// Every page there is. A new one is a file and a line here.
import type { ComponentType } from "preact";
import { ComparePage } from "./compare/ComparePage";
import { FlamePage } from "./flame/FlamePage";
import { KernelsPage } from "./kernels/KernelsPage";
import { LayersPage } from "./layers/LayersPage";
import { MemoryPage } from "./memory/MemoryPage";
import { OperatorsPage } from "./operators/OperatorsPage";
import { OverviewPage } from "./overview/OverviewPage";
import type { IconName } from "./parts/Icon";
import { RanksPage } from "./ranks/RanksPage";
import { ReportsPage } from "./reports/ReportsPage";
import type { Contents } from "./responses";
import type { PageProps } from "./route";
import { SourcePage } from "./source/SourcePage";
import { TimelinePage } from "./timeline/TimelinePage";

export interface Page {
  /** In the address. */
  name: string;
  title: string;
  icon: IconName;
  component: ComponentType<PageProps>;
  shown?: (contents: Contents) => boolean;
}

export const PAGES: Page[] = [
  {
    name: "compare",
    title: "Compare",
    icon: "compare",
    component: ComparePage,
    shown: ({ traces }) => traces.length > 1,
  },
  { name: "overview", title: "Overview", icon: "overview", component: OverviewPage },
  { name: "timeline", title: "Timeline", icon: "timeline", component: TimelinePage },
  { name: "flame", title: "Flame graph", icon: "flame", component: FlamePage },
  { name: "source", title: "Source", icon: "source", component: SourcePage },
  { name: "layers", title: "Layers", icon: "layers", component: LayersPage },
  { name: "operators", title: "Operators", icon: "operators", component: OperatorsPage },
  { name: "reports", title: "Reports", icon: "reports", component: ReportsPage },
  { name: "ranks", title: "Ranks", icon: "ranks", component: RanksPage, shown: ({ hasRanks }) => hasRanks },
  { name: "memory", title: "Memory", icon: "counter", component: MemoryPage },
  { name: "kernels", title: "Kernels", icon: "gpu", component: KernelsPage, shown: ({ hasCounters }) => hasCounters },
];
