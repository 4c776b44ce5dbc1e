import { baseName, count, duration } from "../format";
import { Totals } from "../parts/Totals";
import type { LineCosts, SourceFile } from "../responses";
import { link, toHits } from "../route";

export const MEASURES = [
  { field: "gpuNs", title: "GPU", style: "busy", measure: "gpu" },
  { field: "cpuNs", title: "CPU", style: "cpu", measure: "cpu" },
  { field: "waitNs", title: "Waiting", style: "gpu_wait", measure: "wait" },
] as const;

export function LinePanel({ file, line: { line, own, total, work } }: { file: SourceFile; line: LineCosts }) {
  const onTimeline = (measure: string, title: string, shown: boolean) => {
    const href = toHits({ file: file.path, line, measure });
    return (
      shown &&
      href && (
        <a class="button" href={href}>
          {title}
        </a>
      )
    );
  };
  return (
    <section class="drawer line-panel" aria-label="Selected line">
      <header>
        <h2 class="clip">
          {baseName(file.path)}:{line}
        </h2>
        <span class="fill" />
        {onTimeline("gpu", "Its GPU work on the timeline", work.length > 0)}
        {onTimeline("samples", "Its samples", total.cpuNs + total.waitNs - total.gpuWaitNs > 0)}
      </header>
      <div class="split">
        <table class="costs">
          <thead>
            <tr>
              <th />
              <th class="number">Own</th>
              <th class="number">With what it calls</th>
            </tr>
          </thead>
          <tbody>
            {MEASURES.map(({ field, title, measure }) => (
              <tr key={field}>
                <td>{title}</td>
                <td class="number">{duration(own[field])}</td>
                <td class="number">
                  <a
                    href={total[field] > 0 ? link("flame", { measure, frame: `${file.path}:${line}` }) : undefined}
                    title="In the flame graph"
                  >
                    {duration(total[field])}
                  </a>
                </td>
              </tr>
            ))}
            <tr>
              <td class="muted">of that, for the GPU</td>
              <td class="number">{duration(own.gpuWaitNs)}</td>
              <td class="number">{duration(total.gpuWaitNs)}</td>
            </tr>
            <tr>
              <td>Launches</td>
              <td class="number">{count(own.launches)}</td>
              <td class="number">{count(total.launches)}</td>
            </tr>
          </tbody>
        </table>
        {work.length > 0 ? (
          <Totals totals={work} title="Its heaviest GPU work, with what it calls" />
        ) : (
          <p class="none fill">This line launches no GPU work.</p>
        )}
      </div>
    </section>
  );
}
