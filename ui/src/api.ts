// Asks the server, or in a saved file looks the answer up.
import { useEffect, useState } from "preact/hooks";

export type Parameters = Record<string, string | number | undefined>;

/** What happened, and what to do about it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly fix: string,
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

const saved: Promise<Record<string, string>> | undefined = isSaved
  ? new Response(new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))).json()
  : undefined;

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

async function lookUp(name: string, parameters: Parameters): Promise<string> {
  const answer = (await saved)?.[keyOf(name, parameters)];
  if (answer === undefined) {
    throw new Failure("This saved page does not hold that.", "Run `warpline view` on the trace itself.");
  }
  return answer;
}

async function post(name: string, parameters: Parameters): Promise<Response> {
  const body = new URLSearchParams(given({ edition, ...parameters }));
  const response = await fetch(name, { method: "POST", body }).catch(() => {
    throw new Failure("Warpline is not answering.", "Run `warpline view` again, and open the address that it prints.");
  });
  if (response.status === 403) throw new Failure(await response.text(), "");
  if (!response.ok) checked(await response.json());
  return response;
}

function checked<T>(answer: T & { error?: string; fix?: string }): T {
  if (answer.error !== undefined) throw new Failure(answer.error, answer.fix ?? "");
  return answer;
}

export async function ask<T>(name: string, parameters: Parameters): Promise<T> {
  return checked(isSaved ? JSON.parse(await lookUp(name, parameters)) : await (await post(name, parameters)).json());
}

export async function askBytes(name: string, parameters: Parameters): Promise<Uint8Array<ArrayBuffer>> {
  if (isSaved) return fromBase64(await lookUp(name, parameters));
  return new Uint8Array(await (await post(name, parameters)).arrayBuffer());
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
    if (remembered.has(key)) setLatest({ key, value: remembered.get(key) as T });
    else
      ask<T>(name, parameters).then(
        (value) => {
          remember(key, value);
          if (shown.has(question)) setLatest({ key, value });
        },
        (reason) => shown.has(question) && setLatest({ key, failure: asFailure(reason) }),
      );
    return () => shown.delete(question);
  }, [key]);
  if (key && remembered.has(key)) return { value: remembered.get(key) as T };
  return key && latest.key === key ? latest : {};
}
