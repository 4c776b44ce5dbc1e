// The Memory page.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { project } from "./harness";
import { bench } from "./traces";

export function testMemory(): void {
  describe("the memory page", () => {
    it("shows a failure's segments, and then any other moment", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(project("testdata/memory/fragmented.pickle.gz")), "memory");
      await tab.sees(tab.region("Out of memory"), /The cause is fragmentation/);
      await tab.sees(tab.region("All of the memory"), /Lost to fragmentation\s+220 MB/);
      await tab.sees(tab.region("Selected frame"), /285 MB/);
      assert.equal(await tab.region("Segments").locator(".segment i").count(), 8);

      await tab.click(tab.page.getByRole("button", { name: "By line" }));
      await tab.sees(tab.region("Memory over time"), /failures\.py:46/);
      await tab.page.getByRole("img", { name: "Memory over time" }).click({ position: { x: 2, y: 50 } });
      await tab.page.getByRole("button", { name: "Back to the failure" }).waitFor();
      await tab.settle();
      assert.doesNotMatch(await tab.region("All of the memory").innerText(), /220 MB/);
      await tab.go("overview");
      await tab.sees(tab.page.locator(".headline"), "Out of memory");
      await tab.page.close();
    });
  });
}
