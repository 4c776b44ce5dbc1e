// The one tooltip, which follows the pointer.

const tip = Object.assign(document.createElement("div"), { className: "tooltip", role: "tooltip", hidden: true });
const GAP = 14;

/** The first line is the heading. */
export function showTip(event: MouseEvent, lines: string[]): void {
  if (!tip.isConnected) document.body.append(tip);
  tip.replaceChildren(
    ...lines.filter(Boolean).map((textContent) => Object.assign(document.createElement("div"), { textContent })),
  );
  tip.hidden = false;
  const x = Math.min(event.clientX + GAP, innerWidth - tip.offsetWidth - 8);
  const fitsBelow = event.clientY + GAP + tip.offsetHeight < innerHeight;
  tip.style.translate = `${Math.round(x)}px ${Math.round(event.clientY + (fitsBelow ? GAP : -GAP - tip.offsetHeight))}px`;
}

export function hideTip(): void {
  tip.hidden = true;
}

/** Attributes that give an element a tooltip. */
export function withTip(...lines: string[]) {
  return {
    "aria-label": lines.filter(Boolean).join(", "),
    onPointerMove: (event: MouseEvent) => showTip(event, lines),
    onPointerLeave: hideTip,
  };
}

for (const event of ["hashchange", "keydown"]) addEventListener(event, hideTip);
