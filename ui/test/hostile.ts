// A trace whose names are HTML, both served and saved with --html.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { project } from "./harness";
import { bench } from "./traces";

const HTML = `</script><img src=x onerror="window.planted=1">'&amp;`;
const TRACE = "<img src=x>.json";

async function visit(home: string): Promise<void> {
  const tab = await bench.tab();
  const staysText = async () => {
    assert.equal(await tab.page.locator("img[src=x]").count(), 0);
    assert.equal(await tab.page.evaluate(() => "planted" in window), false);
  };
  await tab.open(home);
  await tab.sees(tab.page.locator(".headline"), HTML);
  await staysText();
  await tab.click(tab.region("Kernels").locator("tbody").getByRole("link"));
  assert.equal(await tab.region("Durations").getByRole("heading").getAttribute("title"), HTML);
  await staysText();
  await tab.click(tab.region("Durations").locator(".bars a"));
  assert.equal(await tab.region("Selection").getByRole("heading").getAttribute("title"), HTML);
  await tab.sees(tab.region("Selection").getByRole("list"), HTML);
  await tab.page.mouse.move(...(await tab.point(/Stream 7/, 0.5)));
  await tab.sees(tab.page.getByRole("tooltip"), "20.0 µs");
  await staysText();
  await tab.press("Enter");
  await tab.sees(tab.region("Selected line"), "train.py:9");
  await staysText();
  await tab.go("flame");
  await tab.sees(tab.page.locator(".heaviest"), "script");
  await staysText();
  await tab.page.close();
}

export function testHostileNames(): void {
  describe("a kernel, a device and a function named with HTML", () => {
    before(() => {
      const escaped = JSON.stringify(HTML).slice(1, -1);
      const trace = readFileSync(project("testdata/imports/kineto.json"), "utf8")
        .replace('"grad"', `"${escaped}"`)
        .replace("Example GPU", escaped)
        .replace("train.py(9): step", `train.py(9): ${escaped}`);
      writeFileSync(join(bench.folder, TRACE), trace);
    });

    it("stay text on every page", async () => visit(await bench.serve(TRACE)));

    it("stay text in a saved page, which works with no server", async () => {
      bench.warpline("view", TRACE, "--html", "saved.html");
      await visit(pathToFileURL(join(bench.folder, "saved.html")).href);
    });
  });
}
