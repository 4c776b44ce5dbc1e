// Steps, idle causes, advice, the critical path and Compare, on a pair of traces whose answers are known.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Request } from "playwright-core";
import { isBlue, type Tab } from "./harness";
import { bench, CUDA, IMPORTED, POCL, writeKineto } from "./traces";

const STEPS = 40;

/** In the PyTorch profiler's format. Each step computes for 400 µs on the host, launches `gemm`, and waits for it. */
function writeLoop(name: string, kernelUs: number): string {
  const period = 420 + kernelUs;
  const traceEvents = Array.from({ length: STEPS }, (_, step) => {
    const host = (cat: string, name: string, at: number, dur: number, args = {}) => ({
      ph: "X",
      cat,
      name,
      pid: 9,
      tid: 9,
      ts: 1000 + step * period + at,
      dur,
      args,
    });
    const correlation = 2 * step + 1;
    return [
      host("user_annotation", `ProfilerStep#${step}`, 0, period),
      host("python_function", "loop.py(7): train", 1, period - 2),
      host("cuda_runtime", "cudaLaunchKernel", 400, 5, { correlation }),
      { ...host("kernel", "gemm", 410, kernelUs, { device: 0, stream: 7, correlation }), pid: 0, tid: 7 },
      host("cuda_runtime", "cudaDeviceSynchronize", 406, kernelUs + 8, { correlation: correlation + 1 }),
    ];
  }).flat();
  return writeKineto(name, traceEvents);
}

export function testComparison(): void {
  describe("a loop whose kernel went from 580 to 1,080 µs", () => {
    let tab: Tab;
    before(async () => {
      tab = await bench.tab();
      await tab.open(await bench.serve(writeLoop("old/loop.json", 580), writeLoop("new/loop.json", 1080)));
    });
    after(() => tab.page.close());

    it("opens on the differences, which lead to their evidence", async () => {
      await tab.sees(tab.page.getByRole("heading"), "50.0% longer");
      await tab.sees(tab.region("By cause").getByRole("row", { name: /GPU computing/ }), "+500 µs");
      await tab.sees(tab.region("Run A"), "old/loop.json");
      await tab.sees(tab.region("Run B"), "new/loop.json");
      await tab.sees(tab.page.locator(".legend"), "More in B");
      await tab.link("gemm", tab.region("Kernels"));
      await tab.sees(tab.page.getByRole("note"), "580 µs in A and 1.08 ms in B, in a mean step");
      await tab.sees(tab.region("Durations"), "median 1.08 ms");
    });

    it("asks once for what two parts show, and not for what none does", async () => {
      const asked: string[] = [];
      const note = (request: Request) => asked.push(request.url().replace(/.*\//, ""));
      for (const [route, name, times] of [
        ["timeline?search=gemm", "search", 1],
        ["compare?tab=timelines", "changes", 0],
      ] as const) {
        await tab.go(route);
        tab.page.on("request", note);
        await tab.reload();
        tab.page.off("request", note);
        assert.equal(asked.splice(0).filter((one) => one === name).length, times, route);
      }
    });

    it("colours the flame graph by change", async () => {
      await tab.go("compare?tab=flame");
      await tab.press("ArrowDown", "ArrowDown");
      await tab.sees(tab.region("Selected frame"), /gemm.*580 µs → 1\.08 ms/);
      await tab.button("The whole run");
      await tab.press("ArrowDown", "ArrowDown");
      await tab.sees(tab.region("Selected frame"), /gemm.*23\.2 ms → 43\.2 ms/);
      const box = await tab.page.getByRole("img", { name: "Flame graph" }).boundingBox();
      const [red = 0, , blue = 0] = await tab.colourAt([1000, (box?.y ?? 0) + 60]);
      assert.ok(red > blue + 40);
    });

    it("aligns the two timelines by step", async () => {
      await tab.go("compare?tab=timelines&step=30");
      await tab.press("ArrowRight");
      await tab.sees(tab.page.locator("output"), `Step 31 of ${STEPS}`);
      const kernelsAt = async (across: number) => {
        const [x] = await tab.point("Stream 7", across);
        const rows = await tab.page.locator(".label", { hasText: "Stream 7" }).all();
        return Promise.all(
          rows.map(async (row) => isBlue(await tab.colourAt([x, ((await row.boundingBox())?.y ?? 0) + 8]))),
        );
      };
      assert.deepEqual(
        [await kernelsAt(0.2), await kernelsAt(0.5), await kernelsAt(0.8)],
        [
          [false, false],
          [true, true],
          [false, true],
        ],
      );
    });

    it("keeps the timelines' zoom across its tabs and a reload", async () => {
      await tab.go("compare?tab=timelines&step=30");
      await tab.page.mouse.move(...(await tab.point("Stream 7", 0.5)));
      await tab.viewAfter(() => tab.press("w"));
      const view = await tab.parameter("view");
      await tab.button("Differences");
      await tab.button("Timelines");
      await tab.reload();
      assert.deepEqual([await tab.parameter("view"), await tab.parameter("step")], [view, "30"]);
      const closer = await tab.viewAfter(() => tab.press("d"));
      const [start = 0, end = 0] = view?.split(",").map(Number) ?? [];
      assert.ok(Math.abs(closer.length - (end - start)) <= 2, "it pans on from there");
    });

    it("leads from the step times and the advice to the timeline and the line", async () => {
      await tab.go("overview");
      await tab.sees(tab.region("Step times"), "Median 1.00 ms");
      await tab.click(tab.region("Step times").getByRole("link", { name: "Step 3, 1.00 ms" }));
      await tab.sees(tab.region("Selection"), "GPU busy 58.0%");
      await tab.go("overview");
      await tab.click(tab.region("Do this first").getByRole("link", { name: "loop.py:7" }));
      await tab.sees(tab.region("Selected line"), "gemm");
    });

    it("gives an idle gap its cause, and lights the critical path", async () => {
      await tab.go("timeline?view=2000000,3000000");
      await tab.page.mouse.click(...(await tab.point("Why it is idle", 0.2)));
      await tab.sees(tab.region("Selection").getByRole("heading"), "host computing");
      const points = [await tab.point("Stream 7", 0.8), await tab.point("API calls", 0.8)];
      const colours = () => Promise.all(points.map((point) => tab.colourAt(point)));
      const [kernel, wait] = await colours();
      await tab.press("c");
      const lit = await colours();
      assert.deepEqual(lit[0], kernel, "the kernel is on the path");
      assert.notDeepEqual(lit[1], wait, "the wait for it is not");
    });
  });

  describe("a critical path on the last of 30 devices", () => {
    it("is scrolled to when it is lit", async () => {
      const kernels = Array.from({ length: 30 }, (_, device) => {
        const args = { device, stream: 7, correlation: device + 1 };
        return [
          { ph: "X", cat: "cuda_runtime", name: "cudaLaunchKernel", pid: 99, tid: 99, ts: 10 * device, dur: 5, args },
          { ph: "X", cat: "kernel", name: "gemm", pid: device, tid: 7, ts: 10 * device + 6, dur: 100, args },
        ];
      });
      const tab = await bench.tab();
      await tab.open(await bench.serve(writeKineto("devices.json", kernels.flat())), "timeline");
      const isShown = async () => (await tab.point("GPU 29", 0))[1] < (tab.page.viewportSize()?.height ?? 0);
      assert.ok(!(await isShown()));
      await tab.press("c");
      assert.ok(await isShown());
      await tab.page.close();
    });
  });

  describe("Compare, across sources", () => {
    for (const [a, b] of [
      [POCL, CUDA],
      [CUDA, IMPORTED],
    ] as const) {
      it(`sets ${a.title} beside ${b.title}`, async () => {
        const tab = await bench.tab();
        await tab.open(await bench.serve(a.path(), b.path()));
        await tab.sees(tab.region("Kernels"), b.kernel);
        await tab.click(tab.page.getByRole("button", { name: "Flame graph" }));
        await tab.sees(tab.region("Selected frame"), "→");
        await tab.click(tab.page.getByRole("button", { name: "Timelines" }));
        await tab.sees(tab.region("Timeline A"), a.stream);
        await tab.sees(tab.region("Timeline B"), b.stream);
        await tab.page.close();
      });
    }
  });
}
