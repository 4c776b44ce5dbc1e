import { baseName } from "../format";
import { Card } from "../parts/Controls";
import { Prose } from "../parts/States";
import type { Advice } from "../responses";
import { link, toInterval, toLine } from "../route";

export function AdviceCard({ verdict, advice }: { verdict: string; advice: Advice[] }) {
  return (
    <Card
      title={advice.length > 0 ? "Do this first" : "What bounds it"}
      class="whole"
      more={["All advice", link("reports", { name: "advice" })]}
    >
      <p>
        <Prose text={verdict} />
      </p>
      <ol class="advice">
        {advice.map(({ file, line, title, evidence, fix, saving, example }) => (
          <li key={`${title}${file}${line}`}>
            <div class="fill">
              <h3>
                {file ? (
                  <a href={toLine(file, line)}>
                    {baseName(file)}:{line}
                  </a>
                ) : (
                  "The program"
                )}{" "}
                <Prose text={title} />
              </h3>
              <p>
                <Prose text={fix} />
              </p>
              <p class="muted">
                <Prose text={evidence} /> <a href={toInterval(example)}>See it on the timeline</a>
              </p>
            </div>
            <span class="tag good">Saves {saving}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
