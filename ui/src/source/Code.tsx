import type { highlight } from "./highlight";

/** A listing's cell with one highlighted line. */
export function Code({ pieces }: { pieces: ReturnType<typeof highlight>[number] | undefined }) {
  return (
    <td class="text">
      {pieces?.map((piece, at) => (
        <span key={at} class={piece.kind && `token-${piece.kind}`}>
          {piece.text}
        </span>
      ))}
    </td>
  );
}
