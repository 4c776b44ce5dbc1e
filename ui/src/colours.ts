// One meaning a hue, on every page and in both themes. The hues follow Okabe and Ito's, which stay apart under the
// common kinds of colour blindness, and all are light enough to carry dark text.

const BLUE = "#4c97f7";
const ORANGE = "#f2a93b";
const GREEN = "#45c196";
const VERMILION = "#ec7f5e";
const YELLOW = "#e9d85c";
const PINK = "#dba6cf";
const SLATE = "#9aa8bf";
const GREY = "#bcc3cf";
// Translucent, so that it recedes in both themes.
const FAINT = "#c9ced9a6";

export const INK = "#0b1526";

const FAMILIES: Record<string, string[]> = {
  kernel: ["#5ba3f8", "#86c3fa", "#8f98f9", "#55c4dd", "#aebbfc", "#4a90ec", "#ad9bf6", "#7fb0f0"],
  frame: ["#62cba3", "#86d8b5", "#52bfa6", "#9adbb0"],
  range: ["#c4b5ee", "#a5cbe6", "#d9b8dc", "#abd3cd", "#dccba3", "#b7c0ea"],
  library: ["#dccba3", "#d4bf95", "#e2d5b2"],
  native: ["#aab6c8", "#b9c3d2", "#9eabc0"],
};

const SINGLE: Record<string, string> = {
  busy: BLUE,
  kernels: BLUE,
  counter: "#55c4dd",
  memcpy: ORANGE,
  copies: ORANGE,
  copy: ORANGE,
  memset: YELLOW,
  migration: PINK,
  call: "#a3b3cb",
  wait: VERMILION,
  error: "#f25c54",
  backward: "#d9b8dc",
  root: GREY,
  running: GREEN,
  cpu: GREEN,
  runnable: "#b5dfc9",
  gpu: VERMILION,
  gpu_wait: VERMILION,
  io: YELLOW,
  input: YELLOW,
  start_up: PINK,
  compile: PINK,
  import: PINK,
  lock: SLATE,
  gil: SLATE,
  sleep: SLATE,
  child: SLATE,
  waiting: SLATE,
  other: GREY,
  not_traced: FAINT,
  step: "#a9b8d6",
  steady: "#92abdb",
  host: GREEN,
  blocked: SLATE,
  launch: "#c3cfe3",
  allocate: "#ad9bf6",
  stream: "#55c4dd",
  unfinished: "#f25c54",
  warm_up: PINK,
  outlier: VERMILION,
  parameters: BLUE,
  gradients: PINK,
  "optimizer state": "#ad9bf6",
  activations: GREEN,
  inputs: YELLOW,
  temporaries: ORANGE,
  tensors: "#55c4dd",
  allocations: "#dccba3",
  cached: "#c3cfe3",
  fragmented: VERMILION,
  context: SLATE,
  outside: SLATE,
  other_processes: "#f25c54",
  free: FAINT,
};

/** @param style a family, or a family and its variety, such as `state:io` */
export function colourOf(style: string, label = ""): string {
  const [family = "", variety = family] = style.split(":");
  if (Object.hasOwn(SINGLE, variety)) return SINGLE[variety] ?? GREY;
  const shades = Object.hasOwn(FAMILIES, family) ? FAMILIES[family] : undefined;
  return shades?.[hashOf(label) % shades.length] ?? GREY;
}

export function hashOf(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) % 65521;
  return hash;
}

/** For series that mean nothing by themselves, and only have to differ from their neighbours. */
export const colourAt = (index: number): string =>
  [BLUE, ORANGE, GREEN, PINK, YELLOW, VERMILION, "#55c4dd", "#ad9bf6", SLATE][index] ?? GREY;

/** From blue for less, through grey, to vermilion for more. `change` is from -1 to 1. */
export function colourOfChange(change: number): string {
  const strength = Math.round(100 * Math.min(1, Math.sqrt(Math.abs(change)) * 1.2));
  return `color-mix(in oklab, ${change > 0 ? VERMILION : BLUE} ${strength}%, #ccd2dc)`;
}
