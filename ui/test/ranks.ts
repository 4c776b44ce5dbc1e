// The heat map of ranks by steps.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { project } from "./harness";
import { bench } from "./traces";

export function testRanks(): void {
  describe("the ranks page", () => {
    it("names the straggler, and opens it on the timeline", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(project("testdata/ranks/pytorch-2.13-gloo")), "ranks");
      await tab.sees(tab.page.locator("main"), /Rank 2 .* load_batch/);
      const map = await tab.page.getByRole("img", { name: "Ranks by steps" }).boundingBox();
      assert.ok(map);
      await tab.page.mouse.move(map.x + map.width / 2, map.y + 64);
      await tab.sees(tab.page.getByRole("tooltip"), /Rank 2, collective \d.*Late by/);
      await tab.page.mouse.click(map.x + map.width / 2, map.y + 64);
      await tab.page.getByRole("img", { name: "Timeline" }).first().waitFor();
      assert.match((await tab.parameter("pin")) ?? "", /^\w+/);
      await tab.page.close();
    });
  });
}
