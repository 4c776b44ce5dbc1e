// Filters and sorts the rows that the page holds, by what their cells show. ReportRows.java does it for longer tables.
import { plain, show } from "../format";
import type { Column, Rows, Value } from "../responses";
import { type Route, update } from "../route";

export interface Order {
  column: number;
  descending: boolean;
}

/** The order that the address holds, and a way to change it. */
export function orderIn(route: Route): { order: Order | undefined; onOrder: (order: Order) => void } {
  const sort = route.get("sort");
  return {
    order: sort ? { column: Math.abs(Number(sort)), descending: sort.startsWith("-") } : undefined,
    onOrder: ({ column, descending }) => update({ sort: `${descending ? "-" : ""}${column}`, top: undefined }),
  };
}

export function labelOf(table: Rows, value: Value): Value {
  return typeof value === "string" && Object.hasOwn(table.labels, value) ? (table.labels[value] ?? value) : value;
}

export const sorterOf = ({ columns }: Rows, column: Column): Column =>
  column.sortKey === column.key ? column : (columns.find(({ key }) => key === column.sortKey) ?? column);

export function arrange(table: Rows, filter: string, order: Order | undefined): Value[][] {
  const wanted = plain(filter);
  const shows = (column: Column, value: Value) =>
    column.title !== "" &&
    value !== null &&
    (plain(show(column.unit, labelOf(table, value))).includes(wanted) || String(value).toLowerCase() === wanted);
  const rows = table.rows.filter(
    (row) => !wanted || table.columns.some((column, at) => shows(column, row[at] ?? null)),
  );
  const column = order && table.columns[order.column];
  if (!column) return rows;
  const at = table.columns.indexOf(sorterOf(table, column));
  const keyOf = (row: Value[]) => {
    const value = labelOf(table, row[at] ?? null);
    // An integer that is too large for JSON comes as text.
    return column.unit === "id" && typeof value === "string" && /^-?\d+$/.test(value) ? BigInt(value) : value;
  };
  return rows.sort((first, second) => {
    const [a, b] = [keyOf(first), keyOf(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (a < b ? -1 : Number(a > b)) * (order.descending ? -1 : 1);
  });
}
