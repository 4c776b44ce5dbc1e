// Light or dark: the system's choice, until the user makes one.

export const THEME_CHANGED = "themechange";
const system = matchMedia("(prefers-color-scheme: dark)");

function apply(theme: string): void {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event(THEME_CHANGED));
}

/** A cookie, since it outlasts the change of port from one run to the next. */
function chosen(): string {
  return /warpline-theme=(light|dark)/.exec(document.cookie)?.[1] ?? (system.matches ? "dark" : "light");
}

export function followTheme(): void {
  apply(chosen());
  system.addEventListener("change", () => apply(chosen()));
}

export function toggleTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS away from localhost.
  document.cookie = `warpline-theme=${theme}; path=/; max-age=31536000; samesite=strict`;
  apply(theme);
}
