// Measures the viewer on a large trace, through Chromium. bench/view runs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { type Tab, Workbench } from "../test/harness";

const STARTS = 5;
const DIVES = 8;
const WHEEL_TURNS = 14;

const [trace = "", cache = "", pictures = ""] = process.argv.slice(2);
const bench = new Workbench(cache);

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? 0;
const spread = (values: number[]) =>
  `median ${quantile(values, 0.5).toFixed(1)} ms, 95th percentile ${quantile(values, 0.95).toFixed(1)} ms, most ${quantile(values, 1).toFixed(1)} ms (${values.length} times)`;

const serverFile = (name: string) => readFileSync(`/proc/${bench.servers.at(-1)?.pid}/${name}`, "utf8");

function serverCpuMs(): number {
  const [user = 0, system = 0] = serverFile("stat").split(" ").slice(13, 15).map(Number);
  return 10 * (user + system);
}

function serverUse(): string {
  const peak = Math.round(1.024e-3 * Number(/VmHWM:\s*(\d+)/.exec(serverFile("status"))?.[1]));
  return `${(serverCpuMs() / 1000).toFixed(1)} s of CPU, peak resident memory ${peak} MB, load ${loadavg()[0]?.toFixed(1)}`;
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** From the command to a finished drawing, in a browser that is already running. */
async function firstPictures(route: string): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < STARTS; run++) {
    await bench.stopServers();
    const tab = await bench.tab();
    times.push(await timed(async () => tab.open(await bench.serve(trace), route)));
    assert.ok(await tab.page.locator("canvas").first().isVisible());
    await tab.page.close();
  }
  console.log(`First picture, ${route}: ${spread(times)}; server ${serverUse()}`);
}

/** Steps, idle causes and the critical path are a part of every picture that is timed. */
async function showAnalyses(tab: Tab): Promise<void> {
  await tab.sees(tab.page.locator(".label"), "Steps");
  await tab.sees(tab.page.locator(".label"), "Why it is idle");
  await tab.click(tab.page.getByRole("button", { name: "Critical path", pressed: false }));
  await tab.page.screenshot({ path: join(pictures, "whole.png") });
}

/** Zooms from the whole run down to single kernels and back, panning at each depth. */
async function explore(tab: Tab): Promise<void> {
  const { mouse } = tab.page;
  for (let dive = 0; dive < DIVES; dive++) {
    await mouse.move(...(await tab.point("Steps", (dive + 0.5) / DIVES)));
    for (let turn = 0; turn < 2 * WHEEL_TURNS; turn++) {
      await mouse.wheel(0, turn < WHEEL_TURNS ? -350 : 350);
      await tab.settle();
      await mouse.wheel(turn % 2 ? 500 : -500, 0);
      await tab.settle();
    }
  }
}

async function measure(): Promise<void> {
  const indexing = await timed(() => bench.serve(trace));
  const size = execFileSync("du", ["-sm", cache], { encoding: "utf8" }).split("\t")[0];
  console.log(
    `Indexing, with the analyses and the overview: ${(indexing / 1000).toFixed(0)} s, ${serverUse()}, index ${size} MiB`,
  );
  await firstPictures("overview");
  await firstPictures("timeline");

  const tab = await bench.tab();
  await bench.stopServers();
  await tab.open(await bench.serve(trace), "timeline");
  await showAnalyses(tab);
  await tab.page.evaluate(() => performance.setResourceTimingBufferSize(100_000));
  const cpuBefore = serverCpuMs();
  await explore(tab);
  const cpu = serverCpuMs() - cpuBefore;
  const answers = await tab.page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith("/picture"))
      .map(({ duration }) => duration),
  );
  console.log(
    `Pan and zoom answers, as the page saw them: ${spread(answers)}; ${(cpu / answers.length).toFixed(1)} ms of CPU each`,
  );
  console.log(
    `Finding the kernel that ran once, with its details: ${(await timed(() => tab.find("needle"))).toFixed(0)} ms`,
  );
  await tab.sees(tab.region("Selection"), "train.py");
  await tab.page.screenshot({ path: join(pictures, "kernel.png") });
  console.log(`Server after all of that: ${serverUse()}`);

  const pixels = "(max(start_ns) - min(start_ns)) // 1200";
  const query = `SELECT count(*) FROM (SELECT process, stream, start_ns // (SELECT ${pixels} FROM gpu_ops), sum(end_ns - start_ns), arg_max(name, end_ns - start_ns) FROM gpu_ops GROUP BY ALL)`;
  const peer =
    (await timed(() => bench.warpline("sql", trace, query))) -
    (await timed(() => bench.warpline("sql", trace, "SELECT 1")));
  console.log(
    `Peer, DuckDB summing only the GPU's rows by pixel: ${peer.toFixed(0)} ms, ${(peer / quantile(answers, 0.95)).toFixed(0)} times the 95th percentile`,
  );
}

await measure().finally(() => bench.close());
