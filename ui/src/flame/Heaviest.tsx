import { useMemo } from "preact/hooks";
import type { Flame } from "../answers";
import { baseName, duration, percent } from "../format";
import { Meter, Swatch } from "../parts/Controls";

const MAX_ROWS = 100;

/** The graph's frames by name, ranked by the time that is their own: the widths that no child covers. */
export function Heaviest({ root, onChoose }: { root: Flame; onChoose: (label: string) => void }) {
  const rows = useMemo(() => {
    const sums = new Map<string, { node: Flame; own: number }>();
    const visit = (node: Flame, parent: Flame) => {
      // A kind of waiting is no place: its time is its caller's.
      const owner = node.style.startsWith("state:") ? parent : node;
      const key = `${owner.label}\n${owner.file}\n${owner.line}`;
      const own = node.children.reduce((rest, child) => rest - (child.values[0] ?? 0), node.values[0] ?? 0);
      sums.set(key, { node: owner, own: own + (sums.get(key)?.own ?? 0) });
      for (const child of node.children) visit(child, node);
    };
    for (const child of root.children) visit(child, root);
    return [...sums.values()]
      .filter(({ node, own }) => own > 0 && (node.children.length === 0 || own > (root.values[0] ?? 0) / 1000))
      .sort((a, b) => b.own - a.own)
      .slice(0, MAX_ROWS);
  }, [root]);
  return (
    <div class="table heaviest">
      <table>
        <thead>
          <tr>
            <th class="number">Own time</th>
            <th class="number">Share</th>
            <th class="words">Frame</th>
            <th class="words">File</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ node, own }, i) => (
            <tr key={i}>
              <td class="number">{duration(own)}</td>
              <td class="number">
                <span class="metered">
                  {percent(own / (root.values[0] ?? 1))}
                  <Meter share={own / (rows[0]?.own ?? 1)} style="busy" />
                </span>
              </td>
              <td class="words wide">
                <Swatch style={node.style} label={node.label} />
                <button type="button" class="link" title="Find it in the graph" onClick={() => onChoose(node.label)}>
                  {node.label}
                </button>
              </td>
              <td class="words muted">
                {node.file && baseName(node.file)}
                {node.line > 0 && `:${node.line}`}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
