import { useState } from "preact/hooks";
import { asFailure, askFile, isSaved, type Parameters } from "../api";
import { Icon } from "../parts/Icon";
import type { Column, Value } from "../responses";

/** As CsvOutput.java writes it: text that a spreadsheet would run as a formula gets an apostrophe. */
function cell(value: Value | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]|^\s|\s$|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvOf(columns: Column[], rows: Value[][]): Blob {
  const fields = (row: Value[]) => row.filter((_, i) => columns[i]?.name).map(cell);
  const lines = [columns.map((column) => column.name), ...rows].map((row) => `${fields(row).join()}\n`);
  return new Blob(lines, { type: "text/csv" });
}

interface Props {
  file: string;
  /** For the server, which writes all of the rows. */
  parameters: Parameters;
  /** For a saved page, which has only these. */
  columns?: Column[];
  rows?: Value[][];
}

export function CsvButton({ file, parameters, columns = [], rows = [] }: Props) {
  const [busy, setBusy] = useState(false);
  async function save(): Promise<void> {
    setBusy(true);
    try {
      const href = URL.createObjectURL(isSaved ? csvOf(columns, rows) : await askFile("csv", parameters));
      Object.assign(document.createElement("a"), { href, download: file }).click();
      URL.revokeObjectURL(href);
    } catch (reason) {
      const { message, fix } = asFailure(reason);
      alert(`${message} ${fix}`);
    }
    setBusy(false);
  }
  return (
    <button type="button" disabled={busy} onClick={save}>
      <Icon name="download" />
      CSV
    </button>
  );
}
