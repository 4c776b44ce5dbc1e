import { useResponse } from "../api";
import { duration } from "../format";
import { Icon, IconButton } from "../parts/Icon";
import type { Changes } from "../responses";
import { type Route, update } from "../route";

const MEASURED: Record<string, string> = { line: " of GPU work and idle time" };

/** On a page that a comparison led to: the figure that was clicked, and how the page's own differ from it. */
export function CameFrom({ route }: { route: Route }) {
  const at = route.get("change");
  const change = useResponse<Changes>("changes", at === undefined ? undefined : {}).value?.changes[Number(at)];
  if (!change) return null;
  const { label, section, perStep, a, b } = change;
  return (
    <p class="banner" role="note">
      <Icon name="compare" />
      <span class="fill">
        <b>{label}</b> has <b>{duration(a)}</b>
        {MEASURED[section]} in A and <b>{duration(b)}</b> in B{perStep ? ", in a mean step" : ""}. This page is of{" "}
        {"AB"[route.trace]}'s whole run.
      </span>
      <IconButton icon="close" label="Dismiss" onClick={() => update({ change: undefined })} />
    </p>
  );
}
