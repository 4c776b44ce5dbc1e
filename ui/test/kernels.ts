// Kernels: their counters, their source with its stalls, and their measured places on the roofline.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { project } from "./harness";
import { bench } from "./traces";

export function testKernels(): void {
  describe("kernels", () => {
    it("show a verdict and the stalled lines of the chosen one, beside a roofline, and sort by their grids' size", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(project("testdata/counters/imported.zip")), "kernels");
      await tab.sees(tab.region("Roofline"), "FP32 66.9");
      await tab.sees(tab.region("Inside the kernel"), "Spills at faults.cu:54");
      await tab.page.locator("tr", { hasText: "sum_series" }).locator("td").nth(1).click();
      await tab.sees(tab.region("Inside the kernel"), /result of the instruction before\s*75.*sums\[k % SUMS\]/);
      await tab.button("Grid");
      const grids = await tab.page.locator(".table").first().locator("td:last-child").allInnerTexts();
      assert.deepEqual(grids.slice(-4), ["16384x1x1", "8192x1x1", "272x1x1", "132x1x1"]);
      assert.deepEqual(tab.faults, []);
      await tab.page.close();
    });
  });
}
