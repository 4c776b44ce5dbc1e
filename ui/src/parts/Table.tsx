// Draws any report. What a cell links to follows from its column's unit, so new reports need nothing here.
import { useMemo, useRef, useState } from "preact/hooks";
import { baseName, show } from "../format";
import { useChosenRow, useKeptScroll } from "../kept";
import type { Column, Rows, Value } from "../responses";
import { intervalText, link, type Route, toInterval, toKernel, toLine } from "../route";
import { labelOf, type Order, sorterOf } from "./arrange";
import { Meter } from "./Controls";

interface Props {
  table: Rows;
  /** Those of its rows that are shown, in order. */
  rows?: Value[][];
  /** Where its scroll is kept. */
  route?: Route;
  /** Only these, by name or title. */
  only?: string[];
  /** The title of the column that takes the spare width, or gives way. */
  flexible?: string;
  order?: Order | undefined;
  onOrder?: (order: Order) => void;
  kernelLink?: (kernel: string) => string;
  /** A row to mark, and to keep in sight. */
  chosen?: Value[] | undefined;
  onChoose?: (row: Value[]) => void;
}

const BATCH = 150;
const ROW_HEIGHT = 28;
const LONG_TEXT = 20;
const isText = (column: Column) => ["text", "kernel", "place"].includes(column.unit);

function meterStyle(column: Column): string | undefined {
  if (column.unit === "percent") return "busy";
  return { gpu_ns: "busy", cpu_ns: "cpu", gpu_wait_ns: "gpu_wait" }[column.name];
}

export function Table({
  table,
  rows = table.rows,
  route,
  only,
  flexible,
  order,
  onOrder,
  kernelLink = toKernel,
  chosen,
  onChoose,
}: Props) {
  const [grown, setGrown] = useState(0);
  const reached = Math.max(grown, Number(route?.get("top") ?? 0) / ROW_HEIGHT, chosen ? rows.indexOf(chosen) : 0);
  const limit = Math.ceil(reached) + BATCH;
  const box = useRef<HTMLDivElement>(null);
  const keepScroll = useKeptScroll(route, "top", box);
  const marked = useChosenRow(route?.get("top") !== undefined, [chosen]);
  const shown = useMemo(() => {
    const all = table.columns.map((column, at) => ({
      ...column,
      at,
      startsAscending: isText(column) && isText(sorterOf(table, column)),
      most: Math.max(column.name === "roof_percent" ? 100 : 0, ...table.rows.map((row) => Number(row[at]) || 0)),
      isLong: column.unit === "text" && table.rows.some((row) => String(row[at]).length > LONG_TEXT),
      isProse: column.unit === "text" && table.rows.some((row) => /^(\S+ ){4}.*\w\.$/.test(String(row[at]))),
    }));
    if (only)
      return only.flatMap(
        (name) => all.find((column) => column.title && [column.name, column.title].includes(name)) ?? [],
      );
    return all.filter((column) => column.title && (!column.optional || table.rows.some((row) => row[column.at])));
  }, [table]);
  const longest = Math.max(
    ...shown.filter((column) => column.unit === "duration" && meterStyle(column)).map((column) => column.most),
  );
  const field = (row: Value[], name: string) => row[table.columns.findIndex((column) => column.name === name)];
  const wide =
    shown.find((column) => column.title === flexible) ??
    shown.findLast((column) => column.unit === "kernel") ??
    shown.findLast((column) => column.isLong) ??
    shown.findLast((column) => column.unit === "text");

  function cell(row: Value[], column: (typeof shown)[number]) {
    const value = row[column.at] ?? null;
    const text = show(column.unit, labelOf(table, value));
    if (value === null || (value === 0 && column.unit !== "time")) return <span class="faint">{text}</span>;
    if (column.unit === "kernel")
      return (
        <a href={kernelLink(String(value))} title={String(value)}>
          {text}
        </a>
      );
    if (column.unit === "place") {
      const [, file, line] = /^(.*):(\d+)$/.exec(String(field(row, "location") ?? value)) ?? [];
      return file && line && !field(row, "library") ? (
        <a href={toLine(file, line)} title={file}>
          {column.name ? baseName(text) : text}
        </a>
      ) : (
        <span title={text}>{file && column.name ? baseName(text) : text}</span>
      );
    }
    if (column.unit === "time") {
      const start = Number(value);
      const length = column.name === "start_ns" ? Number(field(row, "duration_ns")) : 0;
      const near = link("timeline", { view: intervalText({ start: start - 1e6, end: start + 1e6 }) });
      return <a href={length > 0 ? toInterval({ start, end: start + length }) : near}>{text}</a>;
    }
    const style = meterStyle(column);
    if (!style) return isText(column) ? <span title={text}>{text}</span> : text;
    return (
      <span class="metered">
        {text}
        <Meter share={Number(value) / (column.unit === "percent" ? column.most : longest)} style={style} />
      </span>
    );
  }

  const classOf = (column: (typeof shown)[number]) =>
    [
      isText(column) ? "words" : "number",
      column.isProse ? "prose" : column === wide && "wide",
      column.name === "source" &&
        column.title === "Source" &&
        field(table.rows[0] ?? [], "line") !== undefined &&
        "code",
    ]
      .filter(Boolean)
      .join(" ");
  const scrolled = ({ currentTarget: { scrollTop, clientHeight, scrollHeight } }: { currentTarget: HTMLElement }) => {
    if (scrollTop + 2 * clientHeight > scrollHeight && limit < rows.length) setGrown(limit);
    keepScroll();
  };
  return (
    <div class="table" ref={box} onScroll={scrolled}>
      <table>
        <thead>
          <tr>
            {shown.map((column) => {
              const sorted = order?.column === column.at;
              const next = { column: column.at, descending: sorted ? !order.descending : !column.startsAscending };
              return (
                <th
                  key={column.at}
                  class={classOf(column)}
                  aria-sort={sorted ? (order.descending ? "descending" : "ascending") : undefined}
                >
                  {onOrder ? (
                    <button type="button" onClick={() => onOrder(next)}>
                      {column.title}
                    </button>
                  ) : (
                    column.title
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row, i) => (
            <tr
              key={i}
              ref={row === chosen ? marked : null}
              class={row === chosen ? "chosen" : undefined}
              onPointerDown={() => onChoose?.(row)}
            >
              {shown.map((column) => (
                <td key={column.at} class={classOf(column)}>
                  {cell(row, column)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="none">No row matches.</p>}
    </div>
  );
}
