import type { Ref } from "preact";

const KEYS: Record<string, [keys: string, action: string][]> = {
  Anywhere: [
    ["1 – 9", "Go to a page"],
    ["/", "Search or filter"],
    ["T", "Light or dark"],
    ["?", "This list"],
  ],
  Timeline: [
    ["W S", "Zoom, as the wheel does"],
    ["A D", "Pan, as dragging does"],
    ["F", "Fit the selection, then the run"],
    ["Shift drag", "Summarise a span"],
    ["M", "Summarise the selected event's span"],
    ["← → ↑ ↓", "Select a neighbour"],
    ["L", "Go to the launch, or back"],
    ["Enter", "Open its source line"],
    ["N", "Next match; with Shift, previous"],
    ["C", "Light the critical path"],
    ["Esc", "Select nothing"],
  ],
  "Flame graph": [
    ["← → ↑ ↓", "Select a neighbour"],
    ["Enter", "Zoom to it"],
    ["Esc", "Zoom out"],
  ],
};

export function Help({ dialog }: { dialog: Ref<HTMLDialogElement> }) {
  return (
    <dialog ref={dialog} class="help" aria-label="Keys" closedby="any">
      {Object.entries(KEYS).map(([title, keys]) => (
        <section key={title}>
          <h2>{title}</h2>
          {keys.map(([names, action]) => (
            <p key={names}>
              <span>{action}</span>
              {names.split(" ").map((name) => (/^(–|drag)$/.test(name) ? name : <kbd key={name}>{name}</kbd>))}
            </p>
          ))}
        </section>
      ))}
      <form method="dialog">
        <button type="submit">Close</button>
      </form>
    </dialog>
  );
}
