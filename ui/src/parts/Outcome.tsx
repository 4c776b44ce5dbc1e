// How a run ended, and what the terminal warns of and notes.
import { useResponse } from "../api";
import { counted, sentence } from "../format";
import type { Outcome, Overview } from "../responses";
import { Icon, type IconName } from "./Icon";
import { Prose } from "./States";

export const useOverview = (trace: number): Overview | undefined => useResponse<Overview>("overview", { trace }).value;

/** Empty for a run that ended well and lost nothing. */
export function troubleOf({ troubles, losses }: Outcome): string {
  if (troubles.length > 0) return sentence(troubles.join(", "));
  return losses.length > 0 ? counted(losses.length, "warning") : "";
}

export function TroubleTag({ outcome }: { outcome: Outcome | undefined }) {
  const words = outcome && troubleOf(outcome);
  if (!words) return null;
  return (
    <span class="tag bad trouble" title={words}>
      <Icon name="warning" />
      <span class="clip">{words}</span>
    </span>
  );
}

export function Sentences({ outcome: { reasons, losses, notes } }: { outcome: Outcome }) {
  const said = (icon: IconName) => (words: string) => (
    <p key={words} class={`said ${icon}`}>
      <Icon name={icon} />
      <span>
        <Prose text={words} />
      </span>
    </p>
  );
  return <>{[...[...reasons, ...losses].map(said("warning")), ...notes.map(said("note"))]}</>;
}
