// Which rows the timeline has, and how tall, given what the user has folded and pinned.
import type { Group, Layout, Track } from "../responses";

export const RULER = 26;
const HEADING = 28;
const PADDING = 3;
const LANE_HEIGHTS: Record<string, number> = { ops: 28, counter: 28 };
const LANE = 20;
const THIN_LANE = 4;
/** A deeper track starts with thin lanes. */
const DEEP = 12;

export interface Row {
  id: string;
  group: Group;
  /** None in a group's heading. */
  track?: Track;
  folded: boolean;
  pinned: boolean;
  top: number;
  height: number;
  laneHeight: number;
  firstLane: number;
  lanes: number;
}

export interface Rows {
  pinned: Row[];
  scrolling: Row[];
  pinnedHeight: number;
  /** Of both together. */
  height: number;
}

/** A lane where it is on the screen. */
export interface Strip {
  lane: number;
  y: number;
  height: number;
  row: Row;
}

function trackRow(group: Group, track: Track, flipped: Set<string>, pinned: boolean): Row {
  const { id } = track;
  const folded = track.lanes > 1 && track.lanes > DEEP !== flipped.has(id);
  const laneHeight = folded ? THIN_LANE : (LANE_HEIGHTS[track.kind] ?? LANE);
  const height = Math.max(LANE, track.lanes * laneHeight) + 2 * PADDING - 1;
  return {
    id,
    group,
    track,
    folded,
    pinned,
    top: 0,
    height,
    laneHeight,
    firstLane: track.firstLane,
    lanes: track.lanes,
  };
}

/** @param flipped the rows that are not folded or open as they start out */
export function arrange(layout: Layout, flipped: Set<string>, pins: Set<string>): Rows {
  const pinned: Row[] = [];
  const scrolling: Row[] = [];
  let inFoldedProcess = false;
  for (const group of layout.groups) {
    const folded = group.folded !== flipped.has(group.id);
    const hidden = inFoldedProcess && group.icon !== "process";
    if (group.icon === "process") inFoldedProcess = folded;
    const lanes = {
      laneHeight: HEADING - 2 * PADDING,
      firstLane: group.summary ?? 0,
      lanes: group.summary === null ? 0 : 1,
    };
    const heading = { id: group.id, group, folded, pinned: group.icon === "steps", top: 0, height: HEADING, ...lanes };
    if (!hidden) (heading.pinned ? pinned : scrolling).push(heading);
    for (const track of group.tracks) {
      const row = trackRow(group, track, flipped, pins.has(track.id));
      if (row.pinned) pinned.push(row);
      else if (!folded && !hidden) scrolling.push(row);
    }
  }
  let height = 0;
  for (const row of [...pinned, ...scrolling]) {
    row.top = height;
    height += row.height;
  }
  return { pinned, scrolling, pinnedHeight: scrolling[0]?.top ?? height, height };
}

export const topOf = (row: Row, scroll: number): number => RULER + row.top - (row.pinned ? 0 : scroll);

export function stripsOf(row: Row, scroll: number): Strip[] {
  return Array.from({ length: row.lanes }, (_, i) => ({
    lane: row.firstLane + i,
    y: topOf(row, scroll) + PADDING + i * row.laneHeight,
    height: row.laneHeight - 1,
    row,
  }));
}

/** Scrolling rows come first, so that pinned ones are drawn over them. */
export function visibleRows(rows: Rows, scroll: number, height: number): Row[] {
  const inView = (row: Row) => topOf(row, scroll) < height && row.top + row.height - scroll > rows.pinnedHeight;
  return [...rows.scrolling.filter(inView), ...rows.pinned];
}

export function stripOf(rows: Rows, lane: number, scroll: number): Strip | undefined {
  const row = [...rows.pinned, ...rows.scrolling].find(
    ({ firstLane, lanes }) => lane >= firstLane && lane < firstLane + lanes,
  );
  return row && stripsOf(row, scroll)[lane - row.firstLane];
}

/** The folded groups that keep a lane from being seen. */
export function hiding(layout: Layout, flipped: Set<string>, lane: number): string[] {
  const at = layout.groups.findIndex((group) =>
    group.tracks.some((track) => lane >= track.firstLane && lane < track.firstLane + track.lanes),
  );
  const process = layout.groups.slice(0, Math.max(0, at)).findLast((group) => group.icon === "process");
  return [process, layout.groups[at]].flatMap((group) =>
    group && group.folded !== flipped.has(group.id) ? group.id : [],
  );
}
