// The tree of layers, and the roofline.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { project } from "./harness";
import { bench, CUDA, storiesUrl } from "./traces";

export function testLayers(): void {
  describe("the layers page", () => {
    it("folds, orders and searches a recorded tree", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(project("testdata/layers/kineto-2.11-h200.json.gz")), "layers");
      const rows = tab.page.locator(".layer-tree tbody tr");
      await tab.sees(rows.nth(1), "Linear_0");
      await tab.click(tab.page.getByRole("button", { name: "Heaviest first" }));
      await tab.sees(rows.nth(1), /Linear_1.*44\.4%/);
      await tab.click(tab.page.getByRole("button", { name: "Close Sequential_0" }));
      await tab.sees(rows.nth(1), "[outside layers]");
      await tab.reload();
      await tab.sees(rows.nth(1), "[outside layers]");
      await tab.page.getByLabel("Find layers").fill(" relu ");
      await tab.sees(rows.nth(1), "ReLU_0");
      assert.equal(await rows.count(), 2);
      await tab.open(await CUDA.url(), "layers");
      await tab.sees(tab.page.locator("body"), "This trace has no layers");
      await tab.page.close();
    });

    it("leads from a layer's GPU time to the same time on the timeline", async () => {
      const tab = await bench.tab();
      await tab.open(await storiesUrl(), "layers");
      for (const column of [3, 4]) {
        const figure = tab.page.locator(`.layer-tree tbody td:nth-child(${column}) a[href]`).nth(2);
        const time = await figure.innerText();
        await tab.click(figure);
        await tab.sees(tab.page.locator("output"), `, ${time}`);
        await tab.go("layers");
      }
      await tab.page.close();
    });

    it("plots a model's layers, and finds a dot's row", async () => {
      const lua = join(bench.folder, "lua");
      const script = `#!/bin/sh\nLUA_PATH="${project("workloads/layers/torch7")}/?.lua;$LUA_PATH" exec luajit "$@"\n`;
      writeFileSync(lua, script, { mode: 0o755 });
      const model = project("workloads/layers/small_net.lua");
      bench.warpline("model", "--lua", lua, "-m", model, "-r", "1x3x10x10", "-b", "1,8", "-o", "model.warpline");
      const tab = await bench.tab();
      await tab.open(await bench.serve("model.warpline"), "layers");
      await tab.sees(tab.page.locator(".toolbar"), "8x3x10x10");
      const dots = tab.region("Roofline").locator("circle");
      assert.equal(await dots.count(), 5, "all but the containers and the view");
      await dots.first().dispatchEvent("pointerdown");
      await tab.sees(tab.page.locator("tr[aria-current=true]"), /Spatial|ReLU|Linear/);
      await tab.click(tab.page.getByRole("button", { name: "Batch 1" }));
      await tab.sees(tab.page.locator(".layer-tree"), "1x4x8x8");

      await tab.go("reports?name=model");
      await tab.button("Ops");
      const amounts = (await tab.page.locator("tbody td:nth-child(4)").allInnerTexts())
        .filter((text) => /^\d/.test(text))
        .map((text) => Number.parseFloat(text) * (text.endsWith("k") ? 1e3 : 1));
      assert.ok(amounts.some((amount) => amount > 1e3) && amounts.some((amount) => amount < 1e3));
      assert.deepEqual(
        amounts,
        amounts.toSorted((a, b) => b - a),
      );
      await tab.page.close();
    });
  });
}
