import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { hashOf } from "../colours";
import { plain } from "../format";
import { useChosenRow, useKeptScroll } from "../kept";
import { Meter } from "../parts/Controls";
import { IconButton } from "../parts/Icon";
import { type Route, setIn, toHits, update } from "../route";
import { groupBy, type Layer, shortName } from "./layers";

/** The tree opens as deep as it can within this many rows. */
const FIRST_ROWS = 30;
const DEEPEST_INDENT = 16;

export interface Figure {
  title: string;
  /** It is left out where no layer has a value in this column. */
  column: string;
  show: (layer: Layer) => ComponentChildren;
}

interface Props {
  route: Route;
  layers: Layer[];
  figures: Figure[];
  /** What the bars show, and what "heaviest" means. */
  weight: (layer: Layer) => number;
  style: string;
  heaviestFirst: boolean;
  search: string;
  chosen: string | undefined;
}

function firstDepth(layers: Layer[]): number {
  const depths = layers.map(({ depth }) => depth).sort((a, b) => a - b);
  return Math.max(1, (depths[FIRST_ROWS] ?? Number.POSITIVE_INFINITY) - 1);
}

/** For the address, where a name's commas would be in the way. */
const idOf = (name: string) => hashOf(name).toString(36);

export function LayerTree({ route, layers, figures, weight, style, heaviestFirst, search, chosen }: Props) {
  const [opened, flipOpened] = setIn(route, "open");
  const [closed, flipClosed] = setIn(route, "closed");
  const children = useMemo(() => groupBy(layers, "parent"), [layers]);
  const byName = useMemo(() => new Map(layers.map((layer) => [layer.name, layer])), [layers]);
  const depth = useMemo(() => firstDepth(layers), [layers]);
  const above = (found: (Layer | undefined)[]) => {
    const names = new Set<string>();
    for (let layer of found) {
      for (; layer?.parent && !names.has(layer.parent); layer = byName.get(layer.parent)) names.add(layer.parent);
    }
    return names;
  };
  const matches = (layer: Layer) => plain(`${layer.name} ${layer.type ?? ""}`).includes(plain(search));
  const leading = above(search ? layers.filter(matches) : [byName.get(chosen ?? "")]);
  const startsOpen = (layer: Layer) => leading.has(layer.name) || layer.depth < depth;
  const isOpen = (layer: Layer) => opened.has(idOf(layer.name)) || (startsOpen(layer) && !closed.has(idOf(layer.name)));
  function toggle(layer: Layer): void {
    const id = idOf(layer.name);
    const opens = !isOpen(layer);
    if (opened.has(id) !== opens) flipOpened(id);
    if (closed.has(id) === opens) flipClosed(id);
  }
  const box = useRef<HTMLDivElement>(null);
  const keepScroll = useKeptScroll(route, "top", box);
  const marked = useChosenRow(["top", "closed"].some(route.get), [chosen, search], () => {
    const hiding = [...leading].map(idOf).filter((id) => closed.has(id));
    if (hiding.length > 0) flipClosed(...hiding);
  });

  const under = (parent: string | null) => {
    const found = (children.get(parent) ?? []).filter((layer) => leading.has(layer.name) || matches(layer));
    return (heaviestFirst ? found.sort((a, b) => weight(b) - weight(a)) : found).reverse();
  };
  const shown: Layer[] = [];
  for (let waiting = under(null), layer = waiting.pop(); layer; layer = waiting.pop()) {
    shown.push(layer);
    if (isOpen(layer)) waiting.push(...under(layer.name));
  }
  const total = (children.get(null) ?? []).reduce((sum, layer) => sum + weight(layer), 0);
  const filled = figures.filter(({ column }) => layers.some((layer) => layer[column]));
  return (
    <div class="table layer-tree" ref={box} onScroll={keepScroll}>
      <table aria-label="Layers">
        <thead>
          <tr>
            <th class="words wide">Layer</th>
            <th class="number">Share</th>
            {filled.map(({ title }) => (
              <th key={title} class="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((layer) => (
            <tr
              key={layer.name}
              ref={layer.name === chosen ? marked : undefined}
              class={layer.name === chosen ? "chosen" : ""}
              aria-current={layer.name === chosen}
              onClick={(event) => (event.target as Element).closest("a, button") || update({ layer: layer.name })}
            >
              <td class="words wide" title={`${layer.name} ${layer.type ?? ""}`}>
                <span class="twig" style={{ marginLeft: `${16 * Math.min(layer.depth, DEEPEST_INDENT)}px` }}>
                  {children.has(layer.name) && (
                    <IconButton
                      icon={isOpen(layer) ? "down" : "right"}
                      label={`${isOpen(layer) ? "Close" : "Open"} ${layer.name}`}
                      onClick={() => toggle(layer)}
                    />
                  )}
                </span>
                {layer.calls ? (
                  <a href={toHits({ name: layer.name, style: "range:layer" })}>{shortName(layer)}</a>
                ) : (
                  shortName(layer)
                )}
                {layer.type !== layer.name && <span class="muted"> {layer.type}</span>}
              </td>
              <td class="number">
                <span class="metered">
                  {total > 0 && `${((100 * weight(layer)) / total).toFixed(1)}%`}
                  <Meter share={weight(layer) / total} style={style} />
                </span>
              </td>
              {filled.map(({ title, column, show }) => (
                <td key={title} class="number">
                  {layer[column] === null ? <span class="muted">–</span> : show(layer)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
