import { useEffect, useRef } from "preact/hooks";

/** Whether a key is a shortcut, and not typing or one of the browser's own. */
export function isShortcut(event: KeyboardEvent): boolean {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select, dialog *");
  return !typing && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** Actions by key, letters in lower case. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const pressed = (event: KeyboardEvent) => {
      const action = latest.current[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      const activates = event.key === "Enter" && event.target instanceof Element && event.target.matches("a, button");
      if (action && isShortcut(event) && !activates) {
        event.preventDefault();
        action(event);
      }
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
