// The timeline's gestures, and the states that any page can be in.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Tab } from "./harness";
import { bench, CUDA, IMPORTED } from "./traces";

export function testTimeline(): void {
  describe("the timeline", () => {
    let tab: Tab;
    before(async () => {
      tab = await bench.tab();
      await tab.open(await CUDA.url());
    });
    after(() => tab.page.close());

    async function drag(from: [number, number], to: [number, number]): Promise<void> {
      await tab.page.mouse.move(...from);
      await tab.page.mouse.down();
      await tab.page.mouse.move(...to, { steps: 3 });
      await tab.page.mouse.up();
    }

    it("zooms around the pointer and pans, by wheel, drag and keys", async () => {
      const { mouse, keyboard } = tab.page;
      await tab.go("timeline?view=100000000,200000000");
      const point = await tab.point("GPU 0", 0.25);
      await mouse.move(...point);
      const zoomed = await tab.viewAfter(() => mouse.wheel(0, -300));
      assert.ok(zoomed.length < 50e6);
      assert.ok(Math.abs(zoomed.start + zoomed.length / 4 - 125e6) < 1e5, "the time under the pointer stays there");
      const end = await tab.point("GPU 0", 0.75);
      await tab.viewAfter(() => drag(point, end));
      await tab.page.waitForFunction(
        (start) => Math.abs(Number(/view=(\d+)/.exec(location.hash)?.[1]) - start) < 1e5,
        zoomed.start - zoomed.length / 2,
      );
      await tab.go("timeline?view=100000000,200000000");
      const right = await tab.viewAfter(() => keyboard.press("d"));
      assert.ok(right.start > 100e6);
      const closer = await tab.viewAfter(() => keyboard.press("w"));
      assert.ok(closer.length < right.length);
      const left = await tab.viewAfter(() => keyboard.press("a"));
      assert.ok(left.start < closer.start);
      assert.ok((await tab.viewAfter(() => keyboard.press("s"))).length > left.length);
      assert.equal((await tab.viewAfter(() => keyboard.press("f"))).length, Infinity);
    });

    it("summarises a span, and narrows the reports to it", async () => {
      await tab.go("timeline");
      await tab.page.keyboard.down("Shift");
      await drag(await tab.point("GPU 0", 0.001), await tab.point("GPU 0", 0.999));
      await tab.page.keyboard.up("Shift");
      await tab.sees(tab.region("Selection").getByRole("row", { name: /reverse_blocks/ }), "21.0 µs");
      await tab.go("timeline?span=0,1000000");
      await tab.click(tab.region("Selection").getByRole("link", { name: "Reports" }));
      await tab.sees(tab.page.locator("main"), "This report has no rows");
    });

    it("keeps the selection, pins and folds in the address", async () => {
      await tab.go("timeline");
      await tab.find("reverse_blocks");
      await tab.click(tab.page.getByRole("button", { name: "Pin API calls" }));
      await tab.click(tab.page.getByRole("button", { name: /^Counters/ }));
      await tab.page.reload();
      await tab.sees(tab.region("Selection").getByRole("heading"), "reverse_blocks");
      await tab.sees(tab.page.locator(".pinned"), "API calls");
      assert.equal(
        await tab.page
          .getByRole("button", { name: /^Counters/ })
          .first()
          .getAttribute("aria-expanded"),
        "false",
      );
    });

    it("goes on after a request has failed", async () => {
      await tab.page.route("**/picture", (request) => request.fulfill({ status: 502, body: "Bad gateway" }));
      await tab.reload();
      await tab.sees(tab.page.getByRole("alert"), "The page keeps trying");
      await tab.page.unrouteAll();
      await tab.page.getByRole("alert").waitFor({ state: "detached" });
    });

    it("draws in both themes", async () => {
      await tab.go("timeline");
      const point = await tab.point("Stream 7", 0.03);
      const [light = 0] = await tab.colourAt(point);
      await tab.press("t");
      const [dark = 255] = await tab.colourAt(point);
      assert.ok(light > 200 && dark < 60);
    });

    it("explains a wrong link, a page with nothing to show, and a server that is away", async () => {
      await tab.go("timeline?event=999.1");
      await tab.sees(tab.page.getByRole("alert"), "The link may be for another trace");
      await tab.open(await IMPORTED.url(), "flame?measure=cpu");
      await tab.sees(tab.page.locator("main"), "There are no CPU samples here");
      await tab.page.context().setOffline(true);
      await tab.press("2");
      await tab.sees(tab.page.getByRole("alert"), "Warpline is not answering");
      await tab.page.context().setOffline(false);
      await tab.sees(tab.page.locator(".label"), "Stream 7");
    });
  });
}
