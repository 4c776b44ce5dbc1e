import { useMemo } from "preact/hooks";
import { pointOf, snap, useCanvas } from "../canvas";
import { duration, roundStep, sentence } from "../format";
import { hideTip, showTip } from "../parts/tooltip";
import { type Cell, type RankSteps, TITLES } from "./steps";

const LABELS = 84;
const AXIS = 20;
const TALLEST = 26;
const THINNEST = 2;
const ROOM = 440;

interface Props {
  steps: RankSteps;
  values: number[];
  onOpen: (cell: Cell) => void;
}

/** Where ranks outnumber the bands, each band shows its largest value, so that one slow rank never vanishes. */
export function HeatMap({ steps, values, onOpen }: Props) {
  const { ranks, starts, perColumn } = steps;
  const columns = starts.length - 1;
  const perBand = Math.ceil((ranks.length * THINNEST) / ROOM);
  const bands = Math.ceil(ranks.length / perBand);
  const band = Math.min(TALLEST, Math.floor(ROOM / bands));
  const most = useMemo(() => values.reduce((a, b) => Math.max(a, b), 1), [values]);
  const valueAt = ({ row, column }: Cell, all = values) => all[row * columns + column] ?? -1;

  function cellOf(index: number, column: number): Cell {
    let best = { row: index * perBand, column };
    for (let row = best.row + 1; row < Math.min(ranks.length, (index + 1) * perBand); row++) {
      if (valueAt({ row, column }) > valueAt(best)) best = { row, column };
    }
    return best;
  }

  const [canvas] = useCanvas(({ pen, width, theme }) => {
    const across = (width - LABELS) / columns;
    const gap = band > 8 && across > 8 ? 1 : 0;
    pen.fillStyle = theme.critical;
    for (let index = 0; index < bands; index++) {
      for (let column = 0; column < columns; column++) {
        const value = valueAt(cellOf(index, column));
        const left = snap(LABELS + column * across);
        pen.globalAlpha = value < 0 ? 0 : 0.06 + (0.94 * value) / most;
        pen.fillRect(left, index * band, snap(LABELS + (column + 1) * across) - left - gap, band - gap);
      }
    }
    pen.globalAlpha = 1;
    pen.textAlign = "right";
    const labelled: number[] = [];
    const label = (row: number, colour: string) => {
      const y = Math.max(6, (Math.floor(row / perBand) + 0.5) * band);
      if (labelled.some((other) => Math.abs(other - y) < 13)) return;
      labelled.push(y);
      pen.fillStyle = colour;
      pen.fillText(`Rank ${ranks[row]}`, LABELS - 8, y);
    };
    for (const [row, verdict] of steps.verdicts.entries()) if (verdict) label(row, theme.critical);
    const every = Math.max(1, roundStep(((band < 13 ? 24 : 13) * perBand) / band));
    for (let row = 0; row < ranks.length; row += every) label(row, theme.muted);
    pen.fillStyle = theme.muted;
    pen.fillText(sentence(steps.unit), LABELS - 8, bands * band + 12);
    pen.textAlign = "center";
    for (let column = 0; column < columns; column += Math.max(1, roundStep(50 / across))) {
      pen.fillText(String(column * perColumn + 1), LABELS + (column + 0.5) * across, bands * band + 12);
    }
  });

  function cellAt(event: MouseEvent): Cell | undefined {
    const { x, y, width } = pointOf(event);
    const column = Math.floor(((x - LABELS) / (width - LABELS)) * columns);
    return column >= 0 && column < columns && y >= 0 && y < bands * band
      ? cellOf(Math.floor(y / band), column)
      : undefined;
  }
  function moved(event: MouseEvent): void {
    const cell = cellAt(event);
    if (!cell) {
      hideTip();
      return;
    }
    const first = cell.column * perColumn + 1;
    const when = perColumn > 1 ? `${steps.unit}s ${first} to ${first + perColumn - 1}` : `${steps.unit} ${first}`;
    showTip(event, [
      `Rank ${ranks[cell.row]}, ${when}`,
      steps.hosts[cell.row] ?? "",
      ...steps.measures
        .filter((measure) => valueAt(cell, measure.values) >= 0)
        .map((measure) => `${TITLES[measure.name]} ${duration(1000 * valueAt(cell, measure.values))}`),
    ]);
  }
  return (
    <>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Ranks by steps"
        style={{ width: "100%", height: `${bands * band + AXIS}px`, cursor: "pointer" }}
        onPointerMove={moved}
        onPointerLeave={hideTip}
        onClick={(event) => {
          const cell = cellAt(event);
          if (cell) onOpen(cell);
        }}
      />
      <p class="legend">
        <span>
          The strongest colour is <b>{duration(1000 * most)}</b>
        </span>
        {perBand > 1 && <span>Each line shows the largest of {perBand} ranks</span>}
        <span>Click to open that rank on the timeline</span>
      </p>
    </>
  );
}
