// Tables work on what they show, and the address keeps the user's place in them.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Tab } from "./harness";
import { bench, llmUrl, storiesUrl } from "./traces";

export function testTables(): void {
  describe("tables", () => {
    let tab: Tab;
    before(async () => {
      tab = await bench.tab();
      await tab.open(await llmUrl());
    });
    after(() => tab.page.close());
    const rows = () => tab.page.locator("tbody tr");
    const filter = () => tab.page.getByRole("textbox", { name: "Filter" });

    it("find each kernel by the name that they show", async () => {
      await tab.go("reports?name=kernels");
      const names = rows().locator("td:last-child");
      for (const name of (await names.allInnerTexts()).filter((_, i) => i % 5 === 0)) {
        await filter().fill(` ${name} `);
        await tab.sees(names, name);
      }
    });

    it("count, chart and save only the rows that pass the filter, in their order", async () => {
      await tab.go("reports?name=kernels&filter=CUDAFunctor_add>&sort=2");
      const launches = (await rows().locator("td:nth-child(3)").allInnerTexts()).map((text) => text.replace(",", ""));
      await tab.sees(tab.page.locator("output"), `${launches.length} of 75 rows, 3,201 launches`);
      await tab.sees(tab.region("Durations"), `${launches[0]} launches`);
      const saved = (await tab.csv()).trim().split("\n").slice(1);
      assert.deepEqual(
        saved.map((line) => line.split(",")[2]),
        launches,
      );
    });

    it("filter a long table by a number or a name as it is shown", async () => {
      await tab.go("reports?name=gpu-trace&sort=-1");
      const [, longest = ""] = await tab.cells(rows());
      await tab.go(`reports?name=gpu-trace&filter=${longest}`);
      await tab.sees(rows().first(), longest);
      await filter().fill("vectorized_elementwise_kernel<addcmul_cuda_kernel>");
      await tab.sees(tab.page.locator("output"), /^[\d,]+ rows$/);
      await tab.sees(rows().first(), "addcmul_cuda_kernel");
    });

    it("sort and save all of a query's rows, and list the tables beside it", async () => {
      const query = "FROM range(6000)";
      await tab.go(`reports?name=sql&query=${query}`);
      await tab.button("range");
      await tab.sees(rows().first(), "5999");
      assert.equal((await tab.csv()).trim().split("\n").length, 6001);
      await tab.button("List the tables");
      await tab.sees(tab.region("Tables"), /gpu_ops.*start_ns/);
      assert.equal(await tab.page.getByRole("textbox").inputValue(), query);
    });

    it("show all of their columns at 1024 px", async () => {
      const narrow = await bench.tab("Chromium", { width: 1024, height: 768 });
      for (const route of [
        "layers",
        "operators",
        "reports?name=layers",
        "reports?name=operators",
        "reports?name=lines",
      ]) {
        await narrow.open(await storiesUrl(), route);
        assert.equal(
          await narrow.page.locator(".table").evaluate((box) => box.scrollWidth - box.clientWidth),
          0,
          route,
        );
      }
      await narrow.page.close();
    });

    it("show the summary as the terminal does, and the terminal's reason for having no rows", async () => {
      await tab.go("reports?name=summary");
      await tab.sees(tab.page.locator("main"), /A step is GPU-bound: 84.0 ms.*llm.py:25/s);
      await tab.go("reports?name=counters");
      await tab.sees(tab.page.locator(".state"), "warpline analyze-kernels");
    });

    it("and the timeline keep their scroll, tab and folds through a reload", async () => {
      for (const [route, box, top] of [
        ["reports?name=gpu-trace", ".table", 3000],
        ["timeline?span=8000000000,8100000000", ".scroller", 120],
      ] as const) {
        await tab.go(route);
        await tab.page
          .locator(box)
          .first()
          .evaluate((element, to) => element.scrollTo({ top: to }), top);
        await tab.keeps("top");
        await tab.reload();
        assert.equal(
          await tab.page
            .locator(box)
            .first()
            .evaluate((element) => element.scrollTop),
          top,
        );
      }
      await tab.button(/^API calls \d/);
      await tab.reload();
      await tab.sees(tab.region("Selection"), "cudaLaunchKernel");
    });

    it("show a single reading as one, and leave idle threads out of the waiting", async () => {
      await tab.go("timeline");
      await tab.sees(tab.page.locator(".label", { hasText: "PCIe" }), "read once");
      await tab.go("flame?measure=wait&frames=all");
      await tab.sees(rows().first(), "llm.py:31");
      await tab.button("And their idle threads");
      assert.doesNotMatch(await rows().first().innerText(), /llm\.py/);
    });
  });
}
