import { count, duration } from "../format";
import type { Total } from "../responses";
import { toEvent } from "../route";
import { Meter, Swatch } from "./Controls";

/** Events summed by name, heaviest first. The longest one's time leads to that event. */
export function Totals({ totals, title = "Name" }: { totals: Total[]; title?: string }) {
  const most = totals[0]?.totalNs ?? 0;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            <th class="number">Time</th>
            <th class="number">Count</th>
            <th class="number">Longest</th>
            <th class="words">{title}</th>
          </tr>
        </thead>
        <tbody>
          {totals.map(({ longest, ...total }) => (
            <tr key={`${longest.lane}.${longest.position}`}>
              <td class="number">
                <span class="metered">
                  {duration(total.totalNs)}
                  <Meter share={total.totalNs / most} style={total.style === "kernel" ? "busy" : total.style} />
                </span>
              </td>
              <td class="number">{count(total.count)}</td>
              <td class="number">
                <a href={toEvent(longest)}>{duration(longest.end - longest.start)}</a>
              </td>
              <td class="words wide" title={longest.label}>
                <Swatch style={total.style} label={longest.label} />
                {longest.label}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
