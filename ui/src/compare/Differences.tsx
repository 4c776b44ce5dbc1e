import { colourOfChange } from "../colours";
import { duration, percent, sentence, signed } from "../format";
import { Card } from "../parts/Controls";
import { Sentences, TroubleTag, useOverview } from "../parts/Outcome";
import { Prose } from "../parts/States";
import type { Change, Changes } from "../responses";
import { link } from "../route";

const SECTIONS = {
  cause: "By cause",
  line: "Your lines",
  operator: "Operators",
  kernel: "Kernels",
  copy: "Copies",
  compile: "Start-up and compiling",
};
const MAX_ROWS = 8;

const toneOf = ({ verdict }: Change) => ({ slower: "bad", faster: "less", same: "faint", unsure: "" })[verdict];

/** In the trace that has more of it. @param at its place among the changes */
function evidenceOf({ section, name, a, b }: Change, at: number): string {
  const from = { trace: b >= a ? 1 : undefined, change: at };
  const [, file, line] = /^(.*):(\d+)$/.exec(name) ?? [];
  if (section === "line" && file) return link("source", { ...from, file, line });
  if (section === "kernel") return link("reports", { ...from, name: "kernels", kernel: name });
  if (section === "cause") return link("overview", from);
  const report = { copy: "copies", compile: "compile", operator: "operators" }[section];
  return link("reports", { ...from, name: report ?? "lines" });
}

function Side({ trace, name }: { trace: number; name: string | undefined }) {
  const overview = useOverview(trace);
  const outcome = overview?.outcome;
  return (
    <section class="card" aria-label={`Run ${"AB"[trace]}`} aria-busy={!overview}>
      <header>
        <b class="side">{"AB"[trace]}</b>
        <h2 class="clip" title={name}>
          {name}
        </h2>
        <TroubleTag outcome={outcome} />
      </header>
      <p class="muted clip">{[overview?.command, overview?.devices.join(", ")].filter(Boolean).join("  ·  ")}</p>
      {outcome && <Sentences outcome={outcome} />}
    </section>
  );
}

function ChangeTable({ changes, all }: { changes: Change[]; all: Change[] }) {
  const largest = Math.max(1, ...changes.map(({ a, b }) => Math.abs(b - a)));
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            <th class="words">Name</th>
            <th class="number">A</th>
            <th class="number">B</th>
            <th class="number">Change</th>
            <th />
          </tr>
        </thead>
        <tbody>
          {changes.map((change) => {
            const { label, source, a, b, verdict } = change;
            return (
              <tr key={change.name + source}>
                <td class="words wide">
                  <a href={evidenceOf(change, all.indexOf(change))} title={change.name}>
                    {change.section === "cause" ? sentence(label) : label}
                  </a>{" "}
                  <code class="muted">{source}</code>
                </td>
                <td class="number">{duration(a)}</td>
                <td class="number">{duration(b)}</td>
                <td class={`number ${toneOf(change)}`} title={verdict === "same" ? "Within the noise" : undefined}>
                  {signed(b - a, duration)}
                </td>
                <td>
                  <span class="diverging">
                    <i
                      style={{
                        [b > a ? "left" : "right"]: "50%",
                        width: `${(50 * Math.abs(b - a)) / largest}%`,
                        background: colourOfChange(verdict === "same" ? 0 : Math.sign(b - a)),
                      }}
                    />
                  </span>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function Differences({ names, changes, setUp, ...words }: Changes & { names: string[] }) {
  return (
    <div class="dashboard">
      <header class="headline verdict whole">
        <div class="fill">
          <h1 class={words.warns ? "bad" : undefined}>{words.sentence}</h1>
          {words.remarks.map((remark) => (
            <div key={remark} class="muted">
              <Prose text={remark} />
            </div>
          ))}
        </div>
        {changes
          .filter(({ section }) => section === "total")
          .map((total) => (
            <span key={total.name} class="figure">
              <span>{total.perStep ? "Per step" : "Whole run"}</span>
              <b class={toneOf(total)}>
                {total.a > 0 && total.comparable ? signed((total.b - total.a) / total.a, percent) : "–"}
              </b>
              <span>
                {duration(total.a)} → {duration(total.b)}
              </span>
            </span>
          ))}
      </header>
      {names.map((name, trace) => (
        <Side key={trace} trace={trace} name={name} />
      ))}
      <p class="legend whole">
        {[
          ["Less in B", -1],
          ["More in B", 1],
          ["Within the noise", 0],
        ].map(([meaning, change]) => (
          <span key={meaning}>
            <i class="swatch" style={{ background: colourOfChange(Number(change)) }} />
            {meaning}
          </span>
        ))}
      </p>
      {Object.entries(SECTIONS).map(([section, title]) => {
        const rows = changes
          .filter((change) => change.section === section)
          .slice(0, section === "cause" ? undefined : MAX_ROWS);
        return (
          rows.length > 0 && (
            <Card key={section} title={title} note={rows[0]?.perStep ? "per step" : "in the whole run"}>
              <ChangeTable changes={rows} all={changes} />
            </Card>
          )
        );
      })}
      <Card title="Set-up">
        {setUp.length === 0 ? (
          <p class="none">No recorded version, device or setting differs.</p>
        ) : (
          <div class="table set-up">
            <table>
              <thead>
                <tr>
                  {["Differs", "A", "B"].map((title) => (
                    <th key={title} class="words">
                      {title}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {setUp.map(({ name, a, b }) => (
                  <tr key={name}>
                    {[name, a, b].map((text, i) => (
                      <td key={i} class="words" title={text ?? ""}>
                        {text ?? "–"}
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Card>
    </div>
  );
}
