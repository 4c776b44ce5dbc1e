import { colourOf } from "../colours";
import { count, duration } from "../format";
import { Swatch } from "../parts/Controls";
import { withTip } from "../parts/tooltip";
import type { StepTimes } from "../responses";
import { toInterval } from "../route";

/** A bar that is taller than this many medians is cut off, so that it does not flatten the rest. */
const TALLEST = 3;
const KINDS = { "step:steady": "Steady", "step:warm_up": "Warm-up", "step:outlier": "Slow" };

export function StepsChart({
  steps: { bars, medianNs, ...steps },
  meanNs,
}: {
  steps: StepTimes;
  meanNs: number | undefined;
}) {
  const lengths = bars.map(({ place }) => place.end - place.start);
  const top = Math.max(1.25 * medianNs, Math.min(TALLEST * medianNs, Math.max(...lengths)));
  return (
    <>
      <div class="bars steps">
        {bars.map(({ place, style }, i) => (
          <a
            key={place.position}
            href={toInterval(place)}
            tabIndex={style === "step:steady" && i > 0 ? -1 : 0}
            {...withTip(...place.label.split(" · "))}
          >
            <i
              class={(lengths[i] ?? 0) > top ? "cut" : undefined}
              style={{ height: `${Math.min(100, (100 * (lengths[i] ?? 0)) / top)}%`, background: colourOf(style) }}
            />
          </a>
        ))}
        <hr style={{ bottom: `${(100 * medianNs) / top}%` }} />
      </div>
      <p class="ends muted">
        <span>1</span>
        <span>{count(steps.count)}</span>
      </p>
      <p class="legend">
        <span>
          <i class="dashes" />
          Median <b>{duration(medianNs)}</b>
        </span>
        {meanNs !== undefined && (
          <span>
            Mean after warm-up <b>{duration(meanNs)}</b>
          </span>
        )}
        {Object.entries(KINDS)
          .filter(([style]) => bars.some((bar) => bar.style === style))
          .map(([style, label]) => (
            <span key={style}>
              <Swatch style={style} />
              {label}
            </span>
          ))}
        {bars.length < steps.count && <span>Each bar is the longest of its steps</span>}
      </p>
    </>
  );
}
