import { useResponse } from "../api";
import { count, counted, duration } from "../format";
import { Swatch } from "../parts/Controls";
import { Await } from "../parts/States";
import { withTip } from "../parts/tooltip";
import type { Histogram } from "../responses";
import { narrowing, type Route, toEvent, toHits } from "../route";

export function HistogramPanel({ route, kernel }: { route: Route; kernel: string }) {
  const answer = useResponse<Histogram>("histogram", { trace: route.trace, kernel, ...narrowing(route) });
  const everyLaunch = toHits({ name: kernel, kind: "ops" });
  return (
    <section class="drawer histogram" aria-label="Durations">
      <Await answer={answer}>
        {({ bars, ...all }) => {
          const most = Math.max(...bars.map((bar) => bar.count));
          return (
            <>
              <header>
                <Swatch style="kernel" label={all.label} />
                <h2 class="clip" title={kernel}>
                  {all.label}
                </h2>
                <span class="fill" />
                <span class="muted">
                  {counted(all.count, "launch", "launches")} · <b>{duration(all.totalNs)}</b> · median{" "}
                  <b>{duration(all.medianNs)}</b> · 99th percentile <b>{duration(all.highNs)}</b>
                  {all.logarithmic && " · logarithmic axis"}
                </span>
                {everyLaunch && (
                  <a class="button" href={everyLaunch}>
                    All on the timeline
                  </a>
                )}
              </header>
              <div class="bars">
                <span class="peak">{count(most)}</span>
                {bars.map((bar) =>
                  bar.example ? (
                    <a
                      key={bar.fromNs}
                      href={toEvent(bar.example)}
                      {...withTip(
                        counted(bar.count, "launch", "launches"),
                        `${duration(bar.fromNs)} to ${duration(bar.toNs)}`,
                        "Click to see one on the timeline",
                      )}
                    >
                      <i style={{ height: `${(100 * bar.count) / most}%` }} />
                    </a>
                  ) : (
                    <span key={bar.fromNs} />
                  ),
                )}
              </div>
              <div class="axis">
                {bars
                  .filter((_, i) => i % 8 === 0)
                  .map((bar) => (
                    <span key={bar.fromNs}>{duration(bar.fromNs)}</span>
                  ))}
              </div>
            </>
          );
        }}
      </Await>
    </section>
  );
}
