// The shapes of the server's answers: the records of dev.warpline.view.endpoints. Times count from the trace's start.

export type Unit =
  | "duration"
  | "time"
  | "bytes"
  | "bytes_per_second"
  | "flops"
  | "flops_per_second"
  | "percent"
  | "count"
  | "id"
  | "text"
  | "kernel"
  | "place";
export type Value = string | number | boolean | null;

export interface Contents {
  traces: string[];
  hasRanks: boolean;
  hasCounters: boolean;
  reports: ListedReport[];
  edition: Edition | null;
}

/** One state of a trace that is being recorded. */
export interface Edition {
  number: number;
  status: "recording" | "silent" | "ended";
  origin: string;
}

export interface ListedReport {
  name: string;
  question: string;
  takesSpeedups: boolean;
  listsKernels: boolean;
  hasScreen: boolean;
}

export interface Column {
  /** What a row calls its value, where CSV has no name for it too. */
  key: string;
  name: string;
  title: string;
  unit: Unit;
  optional: boolean;
  /** The key of the column that orders it. */
  sortKey: string;
}

export interface Rows {
  columns: Column[];
  rows: Value[][];
  labels: Record<string, string>;
  notes: string[];
  complete: boolean;
}

export interface Screen {
  blocks: { kind: "heading" | "prose" | "verbatim" | "table"; text: string; table: Rows | null }[];
}

export interface Interval {
  start: number;
  end: number;
}

/** Which event: its lane, and its position there. */
export interface Address {
  lane: number;
  position: number;
}

export interface Place extends Interval, Address {
  label: string;
}

export interface Track {
  id: string;
  title: string;
  kind: string;
  firstLane: number;
  lanes: number;
  unit: Unit;
  peak: number;
  readOnce: boolean;
  critical: number | null;
}

export interface Group {
  id: string;
  icon: "steps" | "process" | "gpu" | "thread" | "counter";
  title: string;
  detail: string;
  folded: boolean;
  summary: number | null;
  tracks: Track[];
}

export interface Layout {
  length: number;
  groups: Group[];
}

export interface Frame {
  function: string;
  file: string | null;
  line: number;
  text: string | null;
  library: boolean;
  script: boolean;
}

export interface Details {
  place: Place;
  name: string;
  style: string;
  unfinished: boolean;
  fields: { label: string; unit: Unit; value: Value }[];
  stack: number | string | null;
  launch: Place | null;
  launched: Place[];
  parts: { frame: Frame; layer: string | null; share: number }[];
}

export interface Match {
  name: string | null;
  label: string;
  style: string;
  kind: string;
  count: number;
  totalNs: number;
  chosen: boolean;
}

export interface Search {
  count: number;
  totalNs: number;
  matches: Match[];
  more: number;
  found: Place | null;
}

export interface Total {
  style: string;
  count: number;
  totalNs: number;
  longest: Place;
}

export interface Selection {
  busy: number | null;
  sections: { title: string; count: number; earlier: number; later: number; entries: Total[] }[];
}

export interface Usage {
  length: number;
  series: { label: string; style: string; shares: number[] }[];
}

export interface FlameFrame {
  key: string;
  label: string;
  style: string;
  file: string | null;
  line: number;
}

export interface FrameTotal extends FlameFrame {
  own: number[];
  total: number[];
}

export interface Flame extends FlameFrame {
  name: string;
  values: number[];
  children: Flame[];
  frames: FrameTotal[];
}

export interface Costs {
  gpuNs: number;
  cpuNs: number;
  waitNs: number;
  gpuWaitNs: number;
  launches: number;
}

export interface LineCosts {
  line: number;
  own: Costs;
  total: Costs;
  work: (Total & { name: string })[];
}

export interface SourceFile {
  path: string;
  ownNs: number;
  lines: LineCosts[];
}

export interface SourceText {
  origin: "disk" | "unchecked" | "changed" | "trace";
  lines: Record<string, string>;
}

export interface Histogram {
  label: string;
  count: number;
  totalNs: number;
  medianNs: number;
  highNs: number;
  logarithmic: boolean;
  bars: { fromNs: number; toNs: number; count: number; example: Place | null }[];
}

export interface Overview {
  command: string;
  devices: string[];
  /** The trace has kernels' totals and no timeline. */
  onlyTotals: boolean;
  wallNs: number;
  busyNs: number;
  /** The time that totals of GPU work stand for. */
  gpuSpanNs: number;
  estimated: boolean;
  kernelCount: number;
  steadyFrom: number | null;
  steadyBusyNs: number;
  /** Start-up lies before it, and exit after it. */
  loop: { steps: number; stepNs: number; estimated: boolean; start: number; end: number } | null;
  split: { cause: string; label: string; ns: number }[];
  /** Sentences on memory that ran out. */
  memory: string[];
  /** What bounds a step, or the run. */
  verdict: string;
  advice: Advice[];
  lines: Rows;
  kernels: Rows;
  copies: Rows;
  outcome: Outcome;
}

export interface Outcome {
  troubles: string[];
  reasons: string[];
  losses: string[];
  notes: string[];
}

export interface Advice {
  file: string | null;
  line: number;
  title: string;
  evidence: string;
  fix: string;
  saving: string;
  example: Interval;
}

export interface StepTimes {
  lane: number;
  count: number;
  medianNs: number;
  origin: string;
  bars: { place: Place; style: string }[];
}

export interface Change {
  section: string;
  name: string;
  label: string;
  source: string;
  perStep: boolean;
  a: number;
  b: number;
  comparable: boolean;
  verdict: "slower" | "faster" | "same" | "unsure";
}

export interface Changes {
  sentence: string;
  warns: boolean;
  remarks: string[];
  perStep: boolean;
  changes: Change[];
  setUp: { name: string; a: string | null; b: string | null }[];
}
