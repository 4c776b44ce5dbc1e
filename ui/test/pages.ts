// Every page, on each kind of trace.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { count, duration } from "../src/format";
import { isBlue, type Tab } from "./harness";
import { bench, CUDA, IMPORTED, POCL, type Subject } from "./traces";

interface KernelRow {
  name: string;
  count: number;
  total_ns: number;
}

function testSubject({ path, url, kernel, stream, call, place, code }: Subject): void {
  let tab: Tab;
  /** What the terminal says. */
  let kernels: KernelRow[];
  before(async () => {
    tab = await bench.tab();
    await tab.open(await url());
    kernels = JSON.parse(bench.warpline("report", "kernels", path(), "--format", "json"));
  });
  after(() => tab.page.close());

  it("leads from the overview to a kernel's durations, and on to one launch", async () => {
    await tab.sees(tab.page.locator(".figure"), `Kernels${count(kernels.reduce((sum, row) => sum + row.count, 0))}`);
    await tab.sees(tab.region("Where the time went"), "GPU computing");
    await tab.click(tab.region("Kernels").getByRole("link", { name: kernel }));
    const row = kernels.find(({ name }) => name.includes(kernel));
    await tab.sees(tab.region("Durations"), `${row?.count} launch`);
    await tab.click(tab.region("Durations").locator(".bars a"));
    await tab.sees(tab.region("Selection").getByRole("heading"), kernel);
  });

  it("zooms to one kernel, and follows it to its launch and its source line", async () => {
    await tab.go("timeline");
    await tab.find(kernel);
    await tab.press("f", "Escape");
    assert.equal(await tab.region("Selection").count(), 0);
    const middle = await tab.point(stream, 0.6);
    assert.ok(isBlue(await tab.colourAt(middle)), "the kernel fills the view");
    await tab.page.mouse.click(...middle);
    const heading = tab.region("Selection").getByRole("heading");
    await tab.sees(heading, kernel);
    await tab.press("l");
    await tab.sees(heading, call);
    await tab.press("l");
    await tab.sees(heading, kernel);
    await tab.click(tab.region("Selection").getByRole("link", { name: place }));
    await tab.sees(tab.page.locator("tr[aria-current=true]"), code);
    await tab.sees(tab.region("Selected line"), kernel);
  });

  it("has kernels as leaves of the flame graph, under the user's lines", async () => {
    await tab.go("flame");
    const frame = tab.region("Selected frame");
    await tab.press("ArrowDown");
    await tab.sees(frame.getByRole("link"), /:\d+$/);
    await tab.press("ArrowDown", "ArrowDown", "ArrowDown", "Enter");
    await tab.sees(frame, /All launches|memcpy/);
    assert.ok(await tab.parameter("zoom"));
    await tab.sees(
      tab.page.locator(".heaviest tr", { hasText: kernel }),
      duration(kernels.find(({ name }) => name.includes(kernel))?.total_ns ?? 0),
    );
    await tab.click(tab.page.getByRole("button", { name: "Waiting" }));
    await tab.sees(tab.page.locator(".heaviest"), /\.(py|cu):\d+/);
  });

  it("gives the CSV that the terminal does", async () => {
    await tab.go("reports?name=kernels");
    assert.equal(await tab.csv(), bench.warpline("report", "kernels", path(), "--format", "csv"));
  });

  it("sorts, filters and runs SQL", async () => {
    await tab.go("reports?name=kernels");
    const times = tab.page.locator("tbody td:first-child");
    const slowestFirst = kernels.map((row) => duration(row.total_ns));
    assert.deepEqual(await times.allInnerTexts(), slowestFirst);
    await tab.click(tab.page.getByRole("button", { name: "Time" }));
    await tab.click(tab.page.getByRole("button", { name: "Time" }));
    assert.deepEqual(await times.allInnerTexts(), slowestFirst.toReversed());
    await tab.page.getByRole("textbox").fill(kernel);
    await tab.settle();
    assert.equal(await times.count(), 1);
    await tab.click(tab.page.getByRole("link", { name: "SQL" }));
    await tab.page
      .getByRole("textbox")
      .fill("SELECT 'found ' || count(DISTINCT name) AS n FROM gpu_ops WHERE kind = 'kernel'");
    await tab.press("Control+Enter");
    await tab.sees(tab.page.getByRole("cell"), `found ${kernels.length}`);
  });
}

export function testPages(): void {
  for (const subject of [POCL, CUDA, IMPORTED]) describe(`the pages, on ${subject.title}`, () => testSubject(subject));

  describe("the reports page", () => {
    it("shows every report that the terminal has", async () => {
      const tab = await bench.tab();
      await tab.open(await POCL.url());
      const reports: { name: string; question: string }[] = JSON.parse(
        bench.warpline("report", "--list", "--format", "json"),
      );
      for (const { name, question } of reports) {
        await tab.go(`reports?name=${name}`);
        await tab.sees(tab.page.getByRole("heading"), question);
        assert.doesNotMatch(
          await tab.page.locator("main").innerText(),
          /fault of its own|query failed|Error:|NaN|undefined/,
          name,
        );
      }
      await tab.page.close();
    });
  });
}
