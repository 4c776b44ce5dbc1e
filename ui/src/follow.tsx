// Moves the page to ever newer editions of a trace that is being recorded, and keeps the user's place in it.
import { useEffect, useState } from "preact/hooks";
import { asFailure, ask, prepare, prepareShown, showEdition } from "./api";
import type { Edition, Place } from "./responses";
import { eventText, rewrite, valueOn } from "./route";

const RETRY_MS = 3000;
const SILENT = "The recorder does not answer, so this is only what it has stored.";
/** The parameters of any page that hold times. */
const TIMES = ["view", "span", "at"];

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The selected event's address in another edition. The user may select another meanwhile. */
async function sameEvent(edition: number): Promise<string | undefined> {
  for (;;) {
    const event = valueOn("timeline", "event");
    if (event === undefined) return undefined;
    const [lane, position] = event.split(".");
    const { place } = await ask<{ place: Place | null }>("same-event", { in: edition, lane, position }).catch(() => ({
      place: null,
    }));
    if (place) await prepare("event", { trace: 0, lane: place.lane, position: place.position }, edition);
    if (event === valueOn("timeline", "event")) return place ? eventText(place) : undefined;
  }
}

function moveTo(next: Edition, from: Edition, event: string | undefined): void {
  // Times count from the start, which --keep-last moves.
  const shift = Number(BigInt(from.origin) - BigInt(next.origin));
  showEdition(next.number);
  rewrite((parameters) => ({
    ...Object.fromEntries(
      TIMES.map((name) => [
        name,
        parameters[name]
          ?.split(",")
          .map((time) => Number(time) + shift)
          .join(),
      ]),
    ),
    event: parameters.event && event,
  }));
}

/** Says whether the page is live, and pauses it. */
export function Following({ first }: { first: Edition }) {
  const [shown, setShown] = useState(first);
  const [paused, setPaused] = useState(false);
  const [trouble, setTrouble] = useState<string>();
  useEffect(() => {
    let wanted = shown.status !== "ended" && !paused;
    (async () => {
      while (wanted) {
        try {
          // A page that nobody sees costs the machine nothing.
          await new Promise(requestAnimationFrame);
          const next = await ask<Edition>("follow", {});
          if (wanted) await prepareShown(next.number);
          const event = await sameEvent(next.number);
          if (!wanted) return;
          moveTo(next, shown, event);
          setTrouble(next.status === "silent" ? SILENT : undefined);
          return setShown(next);
        } catch (reason) {
          setTrouble(asFailure(reason).message);
          await sleep(RETRY_MS);
        }
      }
    })();
    return () => {
      wanted = false;
    };
  }, [shown, paused]);
  if (shown.status === "ended") return <span class="following muted">Ended</span>;
  return (
    <button
      type="button"
      class="following"
      data-live={!paused && !trouble}
      onClick={() => setPaused(!paused)}
      title={trouble ?? (paused ? "Follow the recording again" : "Pause, to keep this moment still")}
    >
      {paused ? "Paused" : trouble ? "Not updating" : "Live"}
    </button>
  );
}
