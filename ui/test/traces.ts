// The traces that the tests look at. Each is made, and served, when a test first wants it.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { project, Workbench } from "./harness";

export const bench = new Workbench();

function lazily<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}

export interface Subject {
  title: string;
  path: () => string;
  url: () => Promise<string>;
  /** A kernel, its stream, and the line that launches it. */
  kernel: string;
  stream: RegExp;
  call: RegExp;
  place: RegExp;
  code: string;
}

function subject(make: () => string, facts: Omit<Subject, "path" | "url">): Subject {
  const path = lazily(make);
  return { ...facts, path, url: lazily(() => bench.serve(path())) };
}

export const POCL = subject(
  () => {
    bench.warpline("-q", "-o", "pocl.warpline", "/usr/bin/python3", project("workloads/two_queues.py"));
    return "pocl.warpline";
  },
  {
    title: "a PoCL run",
    kernel: "shift",
    stream: /Queue 2/,
    call: /clEnqueueNDRangeKernel/,
    place: /two_queues\.py:\d+/,
    code: "kernel(queue, values.shape",
  },
);

export const CUDA = subject(() => project("testdata/traces/warpline-1-cuda.warpline"), {
  title: "a CUDA run",
  kernel: "reverse_blocks",
  stream: /Stream 7/,
  call: /cudaLaunchKernel/,
  place: /tour\.cu:\d+/,
  code: "reverse_blocks<<<",
});

export const IMPORTED = subject(() => project("testdata/imports/kineto.json"), {
  title: "an imported trace",
  kernel: "scale",
  stream: /Stream 7/,
  call: /cudaLaunchKernel/,
  place: /train\.py:9/,
  code: "30.0 µs",
});

/** A real run on an H200. The tests know its figures, as the terminal prints them. */
export const LLM = project("testdata/viewer/llm.warpline");
export const llmUrl = lazily(() => bench.serve(LLM));

/** Another, with layers and operators. */
export const storiesUrl = lazily(() => {
  const corpus = project("testdata/advice/corpus-h200.zip");
  execFileSync("unzip", ["-q", corpus, "tiny_stories.warpline/*", "-d", bench.folder]);
  return bench.serve("tiny_stories.warpline");
});

export function writeKineto(name: string, traceEvents: object[]): string {
  mkdirSync(dirname(join(bench.folder, name)), { recursive: true });
  writeFileSync(join(bench.folder, name), JSON.stringify({ schemaVersion: 1, traceEvents }));
  return name;
}
