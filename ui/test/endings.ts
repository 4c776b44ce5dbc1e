// A run that ended badly says so first.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { project } from "./harness";
import { bench, POCL } from "./traces";

export function testEndings(): void {
  describe("a run that hung and was killed", () => {
    /** The terminal's warnings and notes. */
    let said: string[];
    before(async () => {
      const job = bench.start("-o", "stuck.warpline", "/usr/bin/python3", project("workloads/stuck.py"));
      const [errors] = await Promise.all([text(job.stderr), once(job, "exit")]);
      said = [...errors.matchAll(/^(?:warning|note): (.*)/gm)].map(([, words = ""]) => words.replaceAll("`", ""));
      assert.ok(said.length >= 2, errors);
    });

    it("says so beside its title, on every page, and in a comparison", async () => {
      const tab = await bench.tab();
      await tab.open(await bench.serve(POCL.path(), "stuck.warpline"));
      await tab.sees(tab.page.getByRole("heading"), "B ended worse than A: killed by SIGKILL");
      assert.doesNotMatch(await tab.page.locator(".figure").last().innerText(), /%/);
      for (const words of said) await tab.sees(tab.region("Run B"), words);

      await tab.go("overview?trace=1");
      await tab.sees(tab.page.locator(".headline"), "GPU work never finished, killed by SIGKILL");
      assert.doesNotMatch(await tab.page.locator("main").innerText(), /Nothing lost/);
      for (const words of said) await tab.sees(tab.region("What went wrong"), words);

      await tab.go("timeline?trace=1&name=stuck&kind=ops");
      await tab.sees(tab.page.getByRole("banner"), "killed by SIGKILL");
      await tab.press("n");
      await tab.sees(tab.region("Selection"), /stuck.*never finished/s);
      await tab.page.close();
    });

    it("has a saved page whose every link leads to something that it holds", async () => {
      bench.warpline("view", "stuck.warpline", "--html", "stuck.html");
      const tab = await bench.tab();
      await tab.open(pathToFileURL(join(bench.folder, "stuck.html")).href);
      const waiting = new Set(["#/overview"]);
      const kinds = new Set<string>();
      for (const href of waiting) {
        await tab.go(href.slice(2));
        assert.doesNotMatch(await tab.page.locator("main").innerText(), /does not hold/, href);
        for (const next of await tab.page
          .locator("a[href]")
          .evaluateAll((all) => all.map((a) => a.getAttribute("href") ?? ""))) {
          // One of each page with each set of parameters, and every report.
          const kind = next.replace(/(?<!name)=[^&]*/g, "");
          if (!kinds.has(kind)) waiting.add(next);
          kinds.add(kind);
        }
      }
      assert.ok(waiting.size > 40);
      await tab.page.close();
    });
  });
}
