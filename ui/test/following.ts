// The viewer on a recording that goes on.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import { project } from "./harness";
import { bench } from "./traces";

export function testFollowing(): void {
  describe("a running recording", () => {
    it("is followed to its end, and the user's place is kept", async () => {
      const job = bench.start("-q", "-o", "live.warpline", "/usr/bin/python3", project("workloads/on_request.py"));
      const run = (kernel: string) => job.stdin.write(`${kernel}\n`) && once(job.stdout, "data");
      await run("first");
      const tab = await bench.tab();
      const labels = tab.page.locator(".label");
      await tab.open(await bench.serve("live.warpline"), "timeline");
      await tab.sees(labels, "Main thread");
      await tab.sees(labels, "Queue 1");
      await tab.click(tab.page.getByRole("button", { name: "Live" }));
      await tab.page.getByRole("textbox").fill("clEnqueueNDRangeKernel");
      await tab.viewAfter(() => tab.press("Enter"));
      await tab.click(tab.page.getByRole("button", { name: "Pin API calls" }));
      const times = async () => /Duration.*Start\s+\S+/s.exec(await tab.region("Selection").innerText())?.[0];
      const selection = await times();
      assert.ok(selection);
      const [view, event] = [await tab.parameter("view"), await tab.parameter("event")];

      await run("second");
      assert.equal(await labels.filter({ hasText: "Queue 2" }).count(), 0);
      await tab.click(tab.page.getByRole("button", { name: "Paused" }));
      await tab.sees(labels, "Queue 2");
      job.stdin.end();
      await tab.sees(tab.page.getByRole("banner"), "Ended");
      await tab.settle();

      assert.equal(await tab.parameter("view"), view);
      assert.notEqual(await tab.parameter("event"), event, "the new queue has moved its lane");
      assert.equal(await times(), selection);
      await tab.sees(tab.page.locator(".pinned"), "API calls");
      await tab.page.close();
    });
  });
}
