// Asks the server, or in a saved file looks the answer up.
import { useEffect, useState } from "preact/hooks";

export type Parameters = Record<string, string | number | undefined>;

/** What happened, and what to do about it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly fix: string,
    /** Whether it may go away by itself, so that the page should ask again. */
    readonly passing = false,
  ) {
    super(message);
  }
}

const packed = document.getElementById("saved")?.textContent ?? "";
export const isSaved = packed !== "";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

let saved: Record<string, string> = {};

/** Must end before anything is asked. */
export async function unpackSaved(): Promise<void> {
  if (!isSaved) return;
  saved = await new Response(
    new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

/** Of a trace that is being recorded. Every request names it. */
export let edition: number | undefined;

export function showEdition(number: number | undefined): void {
  edition = number;
}

export function given(parameters: Parameters): [string, string][] {
  return Object.entries(parameters)
    .flatMap(([name, value]): [string, string][] => (value === undefined ? [] : [[name, String(value)]]))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** As Request.key() makes it. */
function keyOf(name: string, parameters: Parameters): string {
  return [name, ...given(parameters).map((pair) => pair.join("="))].join("\n");
}

/** Whether that can be asked. A saved page links to nothing else. */
export const holds = (name: string, parameters: Parameters): boolean => !isSaved || keyOf(name, parameters) in saved;

function lookUp(name: string, parameters: Parameters): string {
  const answer = saved[keyOf(name, parameters)];
  if (answer === undefined) {
    throw new Failure("This saved page does not hold that.", "Run `warpline view` on the trace itself.");
  }
  return answer;
}

function unanswered(): never {
  throw new Failure(
    "Warpline is not answering.",
    "The page keeps trying. If `warpline view` has ended, run it again and open the address that it prints.",
    true,
  );
}

export async function askFile(name: string, parameters: Parameters): Promise<Blob> {
  const body = new URLSearchParams(given({ edition, ...parameters }));
  const response = await fetch(name, { method: "POST", body }).catch(unanswered);
  if (response.ok) return response.blob().catch(unanswered);
  if (response.status === 403) throw new Failure(await response.text(), "");
  // A proxy's own error is no JSON.
  const { error, fix }: { error?: string; fix?: string } = await response.json().catch(unanswered);
  throw new Failure(error ?? response.statusText, fix ?? "", response.status >= 500);
}

/** How long to wait after that many failures in a row. */
export const retryDelayMs = (failures: number): number => Math.min(30_000, 500 * 2 ** failures);

function checked<T>(answer: T & { error?: string; fix?: string }): T {
  if (answer.error !== undefined) throw new Failure(answer.error, answer.fix ?? "");
  return answer;
}

export async function ask<T>(name: string, parameters: Parameters): Promise<T> {
  return checked(JSON.parse(isSaved ? lookUp(name, parameters) : await (await askFile(name, parameters)).text()));
}

export async function askBytes(name: string, parameters: Parameters): Promise<Uint8Array<ArrayBuffer>> {
  if (isSaved) return fromBase64(lookUp(name, parameters));
  return new Uint8Array(await (await askFile(name, parameters)).arrayBuffer());
}

export function asFailure(reason: unknown): Failure {
  return reason instanceof Failure ? reason : new Failure(String(reason), "Reload the page.");
}

/** With neither part, it is on its way. */
export interface Answer<T> {
  value?: T;
  failure?: Failure;
}

const MAX_REMEMBERED = 200;
const remembered = new Map<string, unknown>();
/** The questions whose answers are on the screen. */
const shown = new Set<[string, Parameters]>();

function remember(key: string, value: unknown): void {
  if (remembered.size >= MAX_REMEMBERED) remembered.delete(remembered.keys().next().value ?? "");
  remembered.set(key, value);
}

const onTheirWay = new Map<string, Promise<unknown>>();

/** Parts of the page that ask the same at once share one request. */
function askOnce(key: string, name: string, parameters: Parameters): Promise<unknown> {
  const answer = onTheirWay.get(key) ?? ask(name, parameters).finally(() => onTheirWay.delete(key));
  onTheirWay.set(key, answer);
  return answer;
}

/** Has an answer ready for when the page moves to that edition. One that fails is asked for again then. */
export async function prepare(name: string, parameters: Parameters, next: number): Promise<void> {
  const question = { ...parameters, edition: next };
  await ask(name, question).then(
    (value) => remember(keyOf(name, question), value),
    () => {},
  );
}

/** So that the page moves there with no moment of loading. An event's address differs there. */
export async function prepareShown(next: number): Promise<void> {
  for (const key of remembered.keys()) if (!key.split("\n").includes(`edition=${edition}`)) remembered.delete(key);
  await Promise.all([...shown].map(([name, parameters]) => name !== "event" && prepare(name, parameters, next)));
}

/** Asks whenever the question changes. With no parameters it asks nothing. */
export function useResponse<T>(name: string, parameters: Parameters | undefined): Answer<T> {
  const key = parameters && keyOf(name, { ...parameters, edition });
  const [latest, setLatest] = useState<Answer<T> & { key?: string }>({});
  useEffect(() => {
    if (!key || !parameters) return;
    const question: [string, Parameters] = [name, parameters];
    shown.add(question);
    let timer = 0;
    const attempt = (failures: number) =>
      askOnce(key, name, parameters).then(
        (value) => {
          remember(key, value);
          if (shown.has(question)) setLatest({ key, value: value as T });
        },
        (reason) => {
          if (!shown.has(question)) return;
          const failure = asFailure(reason);
          setLatest({ key, failure });
          if (failure.passing) timer = window.setTimeout(() => attempt(failures + 1), retryDelayMs(failures));
        },
      );
    if (remembered.has(key)) setLatest({ key, value: remembered.get(key) as T });
    else attempt(0);
    return () => {
      shown.delete(question);
      clearTimeout(timer);
    };
  }, [key]);
  if (key && remembered.has(key)) return { value: remembered.get(key) as T };
  return key && latest.key === key ? latest : {};
}
