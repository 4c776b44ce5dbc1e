import { useMemo } from "preact/hooks";
import { isSaved, type Parameters, useResponse } from "../api";
import { useSettled } from "../kept";
import { arrange, type Order } from "../parts/arrange";
import type { Rows } from "../responses";

/** A table's rows, filtered and in order. A long one is asked for again, since the page holds only its first rows. */
export function useRows(name: string, parameters: Parameters | undefined, order: Order | undefined, filter = "") {
  const first = useResponse<Rows>(name, parameters);
  const settled = useSettled(filter);
  const askAgain = first.value?.complete === false && !isSaved && Boolean(order || settled);
  const ordered = { ...parameters, sort: order?.column, descending: order?.descending ? 1 : undefined };
  const arranged = useResponse<Rows>(name, askAgain ? { ...ordered, filter: settled || undefined } : undefined);
  const answer = askAgain ? arranged : first;
  const table = answer.value;
  const rows = useMemo(
    () => (table && !askAgain ? arrange(table, filter, order) : (table?.rows ?? [])),
    [table, filter, order?.column, order?.descending],
  );
  return {
    answer,
    rows,
    /** Whether it has no rows even with no filter. */
    isEmpty: first.value?.rows.length === 0,
    /** What asks for all of these rows. */
    csvParameters: { ...ordered, filter: filter || undefined },
  };
}
