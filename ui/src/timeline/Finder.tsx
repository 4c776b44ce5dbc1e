// The timeline's search: its field, and the names that it matched.
import { ask, isSaved, type Parameters, useResponse } from "../api";
import { baseName, count, counted, duration, plain } from "../format";
import { useSettled } from "../kept";
import { useKeys } from "../keys";
import { Chip, SearchField, Swatch } from "../parts/Controls";
import { IconButton } from "../parts/Icon";
import type { Match, Place, Search } from "../responses";
import { amended, type Route, update } from "../route";

/** The parameters by which a link names its events. */
const IDENTITY = ["name", "style", "kind", "layer", "file", "line", "measure"];
const NO_IDENTITY = Object.fromEntries(IDENTITY.map((name) => [name, undefined]));

const WHERE: Record<string, string> = {
  launchers: " on the GPU",
  ranges: " on the CPU",
  frames: " in samples",
  idle: " gaps",
};

function targetOf(route: Route, text: string): Parameters | undefined {
  if (isSaved) return undefined;
  if (route.get("name") ?? route.get("layer") ?? route.get("file")) {
    return { trace: route.trace, ...Object.fromEntries(IDENTITY.map((name) => [name, route.get(name)])) };
  }
  return plain(text) ? { trace: route.trace, text: plain(text) } : undefined;
}

/** What the address searches for. Lighting it reads whole lanes, so this waits for a pause in the typing. */
export const useTarget = (route: Route): Parameters | undefined =>
  targetOf(route, useSettled(route.get("search") ?? ""));

function useSearch(route: Route) {
  const target = targetOf(route, route.get("search") ?? "");
  return { target, answer: useResponse<Search>("search", target) };
}

function titleOf({ file, line, layer, measure }: Parameters): string | undefined {
  if (file) return `${baseName(String(file))}:${line}, with what it calls`;
  return layer ? `${layer}, ${measure}` : undefined;
}

interface Props {
  route: Route;
  selected: Place | undefined;
  /** Where a search starts if nothing is selected. */
  start: () => number;
  onFound: (place: Place) => void;
}

export function Finder({ route, selected, start, onFound }: Props) {
  const { target, answer } = useSearch(route);
  const lit = useTarget(route);
  const at = selected && { lane: selected.lane, position: selected.position };
  const number = useResponse<{ number: number | null }>("ordinal", lit && at && { ...lit, ...at }).value?.number;
  function findNext(backwards: boolean): void {
    const from = { start: selected?.start ?? Math.round(start()), lane: -1, position: 0, ...at };
    // The field shows why a search fails.
    if (target)
      ask<Search>("search", { ...target, ...from, back: backwards ? 1 : undefined }).then(
        ({ found }) => found && onFound(found),
        () => {},
      );
  }
  useKeys({ n: (event) => findNext(event.shiftKey) });
  if (isSaved) return null;

  const all = answer.value;
  const figures = (
    <>
      <output class="muted">
        {answer.failure?.message ??
          (all &&
            `${number ? `${count(number)} of ${count(all.count)}` : counted(all.count, "match", "matches")}, ${duration(all.totalNs)}`)}
      </output>
      <IconButton icon="left" label="Previous match" onClick={() => findNext(true)} />
      <IconButton icon="right" label="Next match" onClick={() => findNext(false)} />
    </>
  );
  return target && !target.text ? (
    <>
      <Chip closeLabel="Show everything" onClose={() => update(NO_IDENTITY)}>
        {titleOf(target) ?? all?.matches[0]?.label ?? target.name}
      </Chip>
      {figures}
    </>
  ) : (
    <SearchField
      label="Find a kernel, call or range"
      value={route.get("search") ?? ""}
      onInput={(typed) => update({ search: typed || undefined })}
      onEnter={findNext}
    >
      {figures}
    </SearchField>
  );
}

function Name({ match: { name, label, style, kind, ...match } }: { match: Match }) {
  return (
    <a
      href={name === null ? undefined : amended({ ...NO_IDENTITY, search: undefined, name, style, kind })}
      title={label}
    >
      <Swatch style={style} label={label} />
      <span class="clip">{label}</span>
      <span class="muted">
        {count(match.count)}
        {WHERE[kind]}, <b>{duration(match.totalNs)}</b>
      </span>
    </a>
  );
}

/** Each name narrows the search to itself. */
export function MatchedNames({ route }: { route: Route }) {
  const { target, answer } = useSearch(route);
  if (!target) return null;
  const { matches = [], more = 0 } = answer.value ?? {};
  const names = (chosen: boolean) =>
    matches.filter((match) => match.chosen === chosen).map((match, i) => <Name key={i} match={match} />);
  return (
    <section class="matched" aria-label="Matched names" aria-busy={!answer.value && !answer.failure}>
      {names(true)}
      {answer.value && matches.length === 0 && <span class="muted">Nothing on the timeline has that name.</span>}
      {names(false).length > 0 && <span class="muted">Not counted, but with that in their names:</span>}
      {names(false)}
      {more > 0 && <span class="muted">and {count(more)} more</span>}
      {target.measure === "samples" && (
        <span class="muted">Samples have its CPU time and waiting together, to within their interval.</span>
      )}
    </section>
  );
}
