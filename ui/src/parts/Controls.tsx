import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { colourOf } from "../colours";
import { duration, moment } from "../format";
import { useKeys } from "../keys";
import { parseInterval, type Route, toInterval, update } from "../route";
import { Icon, IconButton } from "./Icon";

export function Choice(props: {
  options: [value: string, label: string][];
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <div class="choice">
      {props.options.map(([value, label]) => (
        <button type="button" key={value} aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {label}
        </button>
      ))}
    </div>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onInput: (text: string) => void;
  onEnter?: (backwards: boolean) => void;
  children?: ComponentChildren;
}

/** `/` goes to it, and Escape leaves it. */
export function SearchField({ label, value, onInput, onEnter, children }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.select() });
  const pressed = (event: KeyboardEvent) => {
    if (event.key === "Enter") onEnter?.(event.shiftKey);
    if (event.key === "Escape") input.current?.blur();
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        placeholder={label}
        aria-label={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={pressed}
      />
      {value ? children : <kbd>/</kbd>}
      {value && <IconButton icon="close" label="Clear" onClick={() => onInput("")} />}
    </div>
  );
}

export function Swatch({ style, label }: { style: string; label?: string }) {
  return <i class="swatch" style={{ background: colourOf(style, label) }} />;
}

/** A thin bar, for a share of the largest. */
export function Meter({ share, style }: { share: number; style: string }) {
  return (
    <span class="meter">
      {share > 0 && <i style={{ width: `${100 * Math.min(1, share)}%`, background: colourOf(style) }} />}
    </span>
  );
}

/** Says what a page is narrowed to, and lets go of it. */
export function Chip(props: { closeLabel: string; onClose: () => void; children: ComponentChildren }) {
  return (
    <span class="chip">
      <span class="clip">{props.children}</span>
      <IconButton icon="close" label={props.closeLabel} onClick={props.onClose} />
    </span>
  );
}

/** Says that a page shows only a span of the timeline. */
export function SpanChip({ route }: { route: Route }) {
  const span = parseInterval(route.get("span"));
  if (!span) return null;
  return (
    <Chip closeLabel="Show the whole run" onClose={() => update({ span: undefined })}>
      <a href={toInterval(span)}>
        Only {duration(span.end - span.start)} from {moment(span.start)}
      </a>
    </Chip>
  );
}

export function Card(props: {
  title: string;
  more?: [label: string, href: string | undefined];
  class?: string;
  note?: string;
  children: ComponentChildren;
}) {
  return (
    <section class={`card ${props.class ?? ""}`} aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span class="muted fill clip">{props.note}</span>
        {props.more?.[1] && (
          <a href={props.more[1]}>
            {props.more[0]}
            <Icon name="right" />
          </a>
        )}
      </header>
      {props.children}
    </section>
  );
}
