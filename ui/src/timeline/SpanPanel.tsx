import { isSaved, useResponse } from "../api";
import { count, duration, moment, percent } from "../format";
import { Choice } from "../parts/Controls";
import { Await, Empty, Prose } from "../parts/States";
import { Totals } from "../parts/Totals";
import type { Interval, Selection } from "../responses";
import { intervalText, link, type Route, update } from "../route";

function edges({ earlier, later }: Selection["sections"][number]): string {
  const words = [
    earlier > 0 && `${count(earlier)} that began earlier ${earlier > 1 ? "are" : "is"} left out`,
    later > 0 && `${count(later)} that ${later > 1 ? "end later count" : "ends later counts"} whole`,
  ].filter(Boolean);
  return words.length > 0 ? `Name. As in the reports, ${words.join(", and ")}` : "Name";
}

export function SpanPanel({ route, span }: { route: Route; span: Interval }) {
  const question = { trace: route.trace, from: Math.round(span.start), to: Math.round(span.end) };
  const answer = useResponse<Selection>("selection", isSaved ? undefined : question);
  const title = route.get("tab");
  const { busy = null, sections = [] } = answer.value ?? {};
  const section = sections.find((one) => one.title === title) ?? sections[0];
  return (
    <>
      <header>
        <h2>{duration(span.end - span.start)}</h2>
        <span class="muted clip">
          from {moment(span.start)}
          {busy !== null && `, GPU busy ${percent(busy)}`}
        </span>
        {section && (
          <Choice
            options={sections.map((one) => [one.title, `${one.title} ${count(one.count)}`])}
            value={section.title}
            onChange={(tab) => update({ tab })}
          />
        )}
        <span class="fill" />
        {!isSaved && (
          <>
            <a class="button" href={link("flame", { span: intervalText(span) })}>
              Flame graph
            </a>
            <a class="button" href={link("reports", { span: intervalText(span) })}>
              Reports
            </a>
          </>
        )}
      </header>
      {isSaved ? (
        <p class="none">
          <Prose text="`warpline view` on the trace itself sums up what happened in a span." />
        </p>
      ) : (
        <Await answer={answer}>
          {() =>
            section ? (
              <Totals totals={section.entries} title={edges(section)} />
            ) : (
              <Empty title="Nothing happened in this span." hint="Select a wider one." />
            )
          }
        </Await>
      )}
    </>
  );
}
