import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Meter } from "../parts/Controls";
import { IconButton } from "../parts/Icon";
import { link, update } from "../route";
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

export function LayerTree({ layers, figures, weight, style, heaviestFirst, search, chosen }: Props) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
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
  const matches = (layer: Layer) => `${layer.name} ${layer.type ?? ""}`.toLowerCase().includes(search.toLowerCase());
  const leading = above(search ? layers.filter(matches) : [byName.get(chosen ?? "")]);
  const isOpen = (layer: Layer) => toggled[layer.name] ?? (leading.has(layer.name) || layer.depth < depth);
  const marked = useRef<HTMLTableRowElement>(null);
  useLayoutEffect(() => {
    setToggled((before) => Object.fromEntries(Object.entries(before).filter(([name]) => !leading.has(name))));
    requestAnimationFrame(() => marked.current?.scrollIntoView({ block: "nearest" }));
  }, [chosen, search]);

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
    <div class="table layer-tree">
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
                      onClick={() => setToggled({ ...toggled, [layer.name]: !isOpen(layer) })}
                    />
                  )}
                </span>
                {layer.calls ? (
                  <a href={link("timeline", { search: layer.name })}>{shortName(layer)}</a>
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
