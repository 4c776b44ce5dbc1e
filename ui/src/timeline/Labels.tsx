import { show } from "../format";
import { Icon, IconButton } from "../parts/Icon";
import type { Row } from "./rows";

interface Props {
  row: Row;
  onFold: (id: string) => void;
  onPin: (id: string) => void;
}

/** A row's name, with the buttons that fold and pin it. */
export function Label({ row, onFold, onPin }: Props) {
  const { group, track } = row;
  const foldable = track ? track.lanes > 1 : group.tracks.length > 0 || group.icon === "process";
  const title = track?.title ?? group.title;
  const reading = track?.kind === "counter" && show(track.unit, track.peak);
  const peak = !reading ? "" : track.readOnce ? `${reading}, read once` : `peak ${reading}`;
  const detail = track ? (row.pinned ? group.title : peak) : group.detail;
  return (
    <div
      class={`label ${track ? `track ${track.kind}` : `heading ${group.icon}`}`}
      style={{ top: `${row.top}px`, height: `${row.height}px` }}
    >
      <button
        type="button"
        class="name"
        title={`${title} ${detail}`}
        disabled={!foldable}
        aria-expanded={foldable ? !row.folded : undefined}
        onClick={() => onFold(row.id)}
      >
        <span class="fold">{foldable && <Icon name={row.folded ? "right" : "down"} />}</span>
        {!track && <Icon name={group.icon} />}
        <span class="title clip">{title}</span>
        <span class="detail clip">{detail}</span>
      </button>
      {track && <IconButton icon="pin" label={`Pin ${title}`} pressed={row.pinned} onClick={() => onPin(row.id)} />}
    </div>
  );
}
