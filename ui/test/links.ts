// Every kind of link, on a real GPU's trace: the figure that was clicked is the one at its end.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { BrowserName, Tab } from "./harness";
import { bench, llmUrl, writeKineto } from "./traces";

/** Its name is also the end of two others', which ran 2,409 times. */
const ADD = "elementwise_kernel<CUDAFunctor_add>";

const UNITS: Record<string, number> = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };
const nanoseconds = (text: string) => Number.parseFloat(text) * (UNITS[text.trim().split(" ")[1] ?? "ns"] ?? 1);

function testLlm(browser: BrowserName): void {
  let tab: Tab;
  before(async () => {
    tab = await bench.tab(browser, { width: 1024, height: 768 });
    await tab.open(await llmUrl());
  });
  after(() => tab.page.close());
  const output = () => tab.page.locator("output");
  const row = (text: string | RegExp, within = tab.page.locator("main")) => within.locator("tr", { hasText: text });

  it("from the count of kernels to one kernel, all its launches, one of them, and back", async () => {
    await tab.go("overview");
    await tab.link(/^Kernels\s*42,711$/);
    await tab.sees(output(), "75 rows, 42,711 launches");
    await tab.link(ADD);
    const [time, , launches] = await tab.cells(tab.page.locator("tr.chosen"));
    assert.equal(launches, "792");
    await tab.sees(tab.region("Durations"), `792 launches · ${time}`);
    await tab.link("All on the timeline");
    await tab.sees(output(), `792 matches, ${time}`);
    await tab.press("n", "n", "n");
    await tab.sees(output(), "3 of 792");
    await tab.link("All launches");
    await tab.sees(tab.region("Durations"), `792 launches · ${time}`);
    await tab.click(tab.region("Durations").locator(".bars a"));
    await tab.sees(tab.region("Selection"), /With this name\s*792/);
  });

  it("from a typed name to the same launches, which are lit when the whole run is in view", async () => {
    const litPixels = async () => {
      const [, y] = await tab.point("Stream 7", 0);
      return tab.page.getByRole("img", { name: "Timeline" }).evaluate((canvas: HTMLCanvasElement, top) => {
        const line = canvas.getContext("2d")?.getImageData(0, top - canvas.getBoundingClientRect().y, canvas.width, 1);
        return line?.data.filter((red, i) => i % 4 === 0 && red < 200).length ?? 0;
      }, y);
    };
    await tab.go("timeline");
    await tab.page.getByRole("textbox").fill(`  ${ADD} `);
    await tab.sees(output(), "792 matches");
    await tab.sees(tab.region("Matched names"), /Not counted.*vectorized_elementwise_kernel<CUDAFunctor_add>/s);
    await tab.go("timeline?search=no+such+name");
    await tab.reload();
    assert.equal(await litPixels(), 0);
    // It takes microseconds, beside kernels of milliseconds.
    await tab.go("timeline?search=nll_loss_forward");
    await tab.reload();
    await tab.sees(output(), "33 matches");
    assert.ok((await litPixels()) >= 30);
  });

  it("from a line of the overview to its source, its flame graph, its launches and its longest", async () => {
    await tab.go("overview");
    const [, , gpu, cpu] = await tab.cells(row("llm.py:28", tab.region("Your lines")));
    await tab.link("llm.py:28", tab.region("Your lines"));
    assert.deepEqual((await tab.cells(tab.page.locator("tr.chosen"))).slice(0, 2), [gpu, cpu]);
    await tab.go("source?file=llm.py&line=40");
    const panel = tab.region("Selected line");
    for (const measure of ["GPU", "CPU", "Waiting"]) {
      const [, own, total = ""] = await tab.cells(row(new RegExp(`^${measure}`), panel));
      assert.notEqual(own, total, "it calls all of the training");
      await tab.link(total, panel);
      assert.equal(await tab.page.locator(".heaviest tbody tr").count(), 1);
      assert.equal((await tab.cells(row("llm.py:40")))[2], total);
      await tab.go("source?file=llm.py&line=40");
    }
    await tab.go("source?file=llm.py&line=27");
    await tab.link("Its GPU work on the timeline");
    await tab.sees(output(), "726 matches, 16.1 ms");
    await tab.go("source?file=llm.py&line=27");
    const longest = panel.locator(".table tbody a").first();
    const time = await longest.innerText();
    await tab.click(longest);
    await tab.sees(tab.region("Selection"), new RegExp(`Duration\\s*${time}`));
    await tab.link("llm.py:27", tab.region("Selection"));
    await tab.sees(tab.page.locator("tr.chosen"), "16.1 ms");
  });

  it("from each part of the wall time to lines that add up to it", async () => {
    await tab.go("overview");
    const card = tab.region("Where the time went");
    for (const part of await card.locator(".legend a").all()) {
      await tab.click(part);
      const times = await card.locator("tbody td:first-child").allInnerTexts();
      const sum = times.reduce((total, time) => total + nanoseconds(time), 0);
      assert.ok(Math.abs(sum / nanoseconds(await part.locator("b").innerText()) - 1) < 0.01, await part.innerText());
    }
  });

  it("from a step to its span, and from a span that cuts kernels to its reports and flame graph", async () => {
    await tab.go("overview");
    const bar = tab.region("Step times").getByRole("link", { name: /^Step 9,/ });
    const [, time] = (await bar.getAttribute("aria-label"))?.split(", ") ?? [];
    await tab.click(bar);
    await tab.sees(tab.region("Selection").getByRole("heading"), time ?? "?");
    const [start = 0] = (await tab.parameter("span"))?.split(",").map(Number) ?? [];
    const span = `timeline?span=${start + 30e6},${start + 50e6}`;
    await tab.go(span);
    await tab.sees(tab.region("Selection"), "1 that began earlier is left out, and 1 that ends later counts whole");
    const [total, count, , name = ""] = await tab.cells(tab.region("Selection").locator("tbody tr"));
    await tab.link("Reports", tab.region("Selection"));
    const [reported, , launches] = await tab.cells(row(name));
    assert.deepEqual([reported, launches], [total, count]);
    await tab.go(span);
    await tab.link("Flame graph", tab.region("Selection"));
    assert.equal((await tab.cells(row(name)))[0], total);
  });

  it("from the flame graph's table, which has even the lightest kernel's whole time", async () => {
    await tab.go("reports?name=kernels");
    const reported = await tab.page
      .locator("tbody tr")
      .evaluateAll((rows: HTMLTableRowElement[]) =>
        rows.map(({ cells }) => `${cells[0]?.textContent} ${cells[cells.length - 1]?.textContent}`),
      );
    await tab.go("flame");
    const summed = await tab.page
      .locator("tbody tr")
      .evaluateAll((rows: HTMLTableRowElement[]) =>
        rows.map((one) => `${one.cells[0]?.textContent} ${one.querySelector("a")?.textContent}`),
      );
    assert.deepEqual(
      reported.filter((kernel) => !summed.includes(kernel)),
      [],
    );
  });

  it("from advice to its line and its example, and from a report's time to that event", async () => {
    await tab.go("overview");
    const place = tab.region("Do this first").locator("h3 a").first();
    const name = await place.innerText();
    await tab.click(place);
    await tab.sees(tab.region("Selected line").getByRole("heading"), name);
    await tab.go("overview");
    await tab.link("See it on the timeline");
    await tab.sees(tab.region("Selection"), "GPU work");
    await tab.go("reports?name=gpu-trace");
    const [, duration] = await tab.cells(tab.page.locator("tbody tr"));
    await tab.click(tab.page.locator("tbody td:first-child a"));
    await tab.sees(tab.region("Selection").getByRole("heading"), duration ?? "?");
  });

  it("and every page fits 1024 px", async () => {
    await tab.go("overview");
    for (const page of await tab.page.getByRole("navigation", { name: "Pages" }).getByRole("link").all()) {
      await tab.click(page);
      const overflowing = await tab.page
        .locator("html, main, .top, .toolbar, .drawer > header, .card")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.className));
      assert.deepEqual(overflowing, [], await page.innerText());
    }
  });
}

/** Lines 5 and 50, and layers 1 and 10, with a kernel in each. A data loader's range follows. */
function writeLookalikes(): string {
  const host = (cat: string, name: string, ts: number, dur: number, args = {}) => ({
    ph: "X",
    cat,
    name,
    pid: 9,
    tid: 9,
    ts,
    dur,
    args,
  });
  const part = (line: number, layer: number, at: number, correlation: number) => [
    host("python_function", `net.py(${line}): part${line}`, at, 90),
    host("python_function", `nn.Module: Block_${layer}`, at + 1, 80),
    host("cuda_runtime", "cudaLaunchKernel", at + 5, 5, { correlation }),
    { ...host("kernel", "gemm", at + 20, line, { device: 0, stream: 7, correlation }), pid: 0, tid: 7 },
  ];
  const loader = host("user_annotation", "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", 1100, 800);
  return writeKineto("alike.json", [...part(5, 1, 1000, 1), loader, ...part(50, 10, 2000, 2)]);
}

export function testLinks(): void {
  for (const browser of ["Chromium", "Firefox"] as const)
    describe(`links lead, in ${browser},`, () => testLlm(browser));

  describe("names that begin alike", () => {
    it("stay apart in links, and a gap names its data loader", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(writeLookalikes()), "source?file=net.py&line=5");
      await tab.link("Its GPU work on the timeline");
      await tab.sees(tab.page.locator("output"), "1 match, 5.00 µs");
      await tab.go("source?file=net.py&line=5");
      await tab.link("5.00 µs", tab.page.locator(".costs"));
      await tab.sees(tab.page.locator(".heaviest"), "Found: 1 frame");
      await tab.go("layers");
      await tab.link("Block_1");
      await tab.sees(
        tab.region("Matched names"),
        /^Block_1\s*1 on the CPU, 80.0 µs\s*Block_1\s*1 on the GPU, 5.00 µs$/,
      );
      await tab.go("timeline");
      await tab.page.mouse.click(...(await tab.point("Why it is idle", 0.5)));
      await tab.sees(tab.region("Selection").getByRole("heading"), "waiting for input · data loader");
      await tab.page.close();
    });
  });
}
