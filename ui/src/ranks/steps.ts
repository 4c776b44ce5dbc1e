// The answer "ranks": RankSteps.java says what its parts mean.

export interface RankSteps {
  ranks: number[];
  hosts: string[];
  verdicts: string[];
  unit: string;
  perColumn: number;
  starts: number[];
  measures: { name: string; values: number[] }[];
  remarks: string[];
}

export const TITLES: Record<string, string> = { late: "Late by", waiting: "Waited", length: "Length" };

export interface Cell {
  row: number;
  column: number;
}
