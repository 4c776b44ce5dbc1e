import { useLayoutEffect, useState } from "preact/hooks";
import { useResponse } from "../api";
import { useKept } from "../kept";
import { orderIn } from "../parts/arrange";
import { Await, Empty } from "../parts/States";
import { Table } from "../parts/Table";
import type { Rows } from "../responses";
import { type Route, update } from "../route";
import { CsvButton } from "./CsvButton";
import { rowCount } from "./Report";
import { useRows } from "./useRows";

const TABLES = "SELECT name, array_to_string(column_names, ', ') FROM (SHOW ALL TABLES) WHERE name <> 'The result'";

const EXAMPLE = `SELECT count(*) AS launches, round(avg(end_ns - start_ns) / 1e3, 1) AS mean_us, name
FROM gpu_ops WHERE kind = 'kernel'
GROUP BY name ORDER BY launches DESC`;

function Tables({ trace }: { trace: number }) {
  return (
    <section class="tables" aria-label="Tables">
      <Await answer={useResponse<Rows>("sql", { trace, query: TABLES })}>
        {({ rows }) =>
          rows.map(([name, columns]) => (
            <p key={name}>
              <b>{name}</b> <span class="muted">{columns}</span>
            </p>
          ))
        }
      </Await>
    </section>
  );
}

export function SqlBox({ route }: { route: Route }) {
  const [query, listsTables] = [route.get("query"), route.get("tables") !== undefined];
  const [draft, setDraft] = useState(route.get("draft") ?? query ?? EXAMPLE);
  const keepDraft = useKept(route, "draft", (text) => setDraft(text ?? query ?? EXAMPLE));
  useLayoutEffect(() => setDraft(route.get("draft") ?? query ?? EXAMPLE), [query]);
  const { order, onOrder } = orderIn(route);
  const { answer, rows, csvParameters } = useRows("sql", query ? { trace: route.trace, query } : undefined, order);
  const table = answer.value;
  function typed(text: string): void {
    setDraft(text);
    keepDraft(() => (text === route.get("query") ? undefined : text));
  }
  const run = () => update({ query: draft, draft: undefined, sort: undefined, top: undefined });
  return (
    <div class="page">
      <textarea
        class="sql"
        aria-label="SQL"
        spellcheck={false}
        rows={5}
        value={draft}
        onInput={(event) => typed(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
      />
      <div class="toolbar">
        <button type="button" class="primary" title="Ctrl+Enter" onClick={run}>
          Run
        </button>
        <button type="button" onClick={() => update({ tables: listsTables ? undefined : 1 })}>
          {listsTables ? "Hide the tables" : "List the tables"}
        </button>
        <span class="fill" />
        {table && <output class="muted">{rowCount(table.rows.length, !table.complete)}</output>}
        {table && <CsvButton file="query.csv" parameters={csvParameters} />}
      </div>
      <div class="split">
        {query ? (
          <Await answer={answer}>
            {(value) => <Table table={value} rows={rows} route={route} order={order} onOrder={onOrder} />}
          </Await>
        ) : (
          <Empty
            icon="reports"
            title="Ask this trace anything, in DuckDB's SQL."
            hint="`Ctrl+Enter` runs the query. Times are nanoseconds."
          />
        )}
        {listsTables && <Tables trace={route.trace} />}
      </div>
    </div>
  );
}
