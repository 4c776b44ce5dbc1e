// What stands in for an answer that is late, empty or failed.
import type { ComponentChildren } from "preact";
import type { Answer, Failure } from "../api";
import type { Route } from "../route";
import { Icon, type IconName } from "./Icon";

/** Text in which `this` is code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>;
}

export function Empty({ icon = "note", title, hint }: { icon?: IconName; title: string; hint: string }) {
  return (
    <div class="state" role={icon === "warning" ? "alert" : undefined}>
      <Icon name={icon} />
      <strong>
        <Prose text={title} />
      </strong>
      <p>
        <Prose text={hint} />
      </p>
    </div>
  );
}

/** For a report with no rows: the terminal's reason, which names a next step. */
export function NoRows({
  icon,
  title,
  notes,
  route,
}: {
  icon: IconName;
  title: string;
  notes: string[];
  route: Route;
}) {
  const hint = route.get("span") ? "Nothing of this kind starts in this span. Show the whole run." : notes.join(" ");
  return <Empty icon={icon} title={title} hint={hint || "The overview says what the trace holds, and what it lost."} />;
}

export function Failed({ failure }: { failure: Failure }) {
  return <Empty icon="warning" title={failure.message} hint={failure.fix} />;
}

export function Await<T>({ answer, children }: { answer: Answer<T>; children: (value: T) => ComponentChildren }) {
  if (answer.failure) return <Failed failure={answer.failure} />;
  if (answer.value !== undefined) return <>{children(answer.value)}</>;
  return (
    <div class="state" role="status" aria-label="Loading" aria-busy="true">
      <span class="spinner" />
    </div>
  );
}

export function Remarks({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <footer class="remarks">
      {notes.map((note) => (
        <p key={note}>
          <Prose text={note} />
        </p>
      ))}
    </footer>
  );
}
