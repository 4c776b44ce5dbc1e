import { useResponse } from "../api";
import { colourOf } from "../colours";
import { duration, percent, sentence } from "../format";
import { Card, Swatch } from "../parts/Controls";
import { Await } from "../parts/States";
import { Table } from "../parts/Table";
import { withTip } from "../parts/tooltip";
import type { Overview, Rows } from "../responses";
import { amended, link, type Route } from "../route";

/** Where more can be seen of a part. Those pages add up threads or streams that work side by side. */
function moreOn(cause: string): [string, string] {
  const report = { kernels: "kernels", copies: "copies", start_up: "compile", gpu_wait: "calls" }[cause];
  const measure = { cpu: "cpu", input: "wait", waiting: "wait", runnable: "wait" }[cause];
  if (report) return [`The report ${report}`, link("reports", { name: report })];
  return measure ? ["The flame graph, of all threads", link("flame", { measure })] : ["Timeline", link("timeline")];
}

/** A part opens into its lines, which add up to it. */
export function WallTime({ route, overview: { split, wallNs } }: { route: Route; overview: Overview }) {
  const parts = split.filter(({ cause, ns }) => ns > (cause === "kernels" ? 0 : wallNs / 250));
  const open = parts.find(({ cause }) => cause === route.get("part"));
  const lines = useResponse<Rows>("part", open && { trace: route.trace, part: open.cause });
  const toggle = (cause: string) => amended({ part: cause === open?.cause ? undefined : cause });
  return (
    <Card title="Where the time went" class="whole" more={open && moreOn(open.cause)}>
      <div class="split-bar">
        {parts.map(({ cause, label, ns }) => (
          <a
            key={cause}
            href={toggle(cause)}
            style={{ flexGrow: String((1000 * ns) / wallNs), background: colourOf(cause) }}
            {...withTip(sentence(label), `${duration(ns)}, ${percent(ns / wallNs)}`)}
          >
            {ns > wallNs * 0.06 && percent(ns / wallNs)}
            {ns > wallNs * 0.22 && <span> {sentence(label)}</span>}
          </a>
        ))}
      </div>
      <p class="legend">
        {parts.map(({ cause, label, ns }) => (
          <a key={cause} href={toggle(cause)} aria-current={cause === open?.cause}>
            <Swatch style={cause} />
            {sentence(label)}
            <b>{duration(ns)}</b>
          </a>
        ))}
      </p>
      {open && (
        <section class="part" aria-label={`${sentence(open.label)} by line`}>
          <Await answer={lines}>{(table) => <Table table={table} />}</Await>
        </section>
      )}
    </Card>
  );
}
