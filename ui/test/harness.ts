// Runs the built Warpline, and drives its viewer in Chromium or Firefox.
import assert from "node:assert/strict";
import { type ChildProcess, type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, firefox, type Locator, type Page } from "playwright-core";

const PATIENCE_MS = 120_000;

/** A file of the project. npm runs scripts in ui/. */
export const project = (path: string): string => resolve("..", path);

const BROWSERS = {
  Chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" }),
  // Playwright 1.65 and later send a command that Debian's Firefox does not know.
  Firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
      firefoxUserPrefs: { "ui.prefersReducedMotion": 1 },
    }),
};
export type BrowserName = keyof typeof BROWSERS;

export class Workbench {
  readonly folder = mkdtempSync(join(tmpdir(), "warpline-viewer-"));
  readonly servers: ChildProcess[] = [];
  private readonly env: NodeJS.ProcessEnv;
  private readonly program = project("target/warpline/bin/warpline");
  private readonly browsers: Partial<Record<BrowserName, Promise<Browser>>> = {};

  constructor(cache?: string) {
    this.env = { ...process.env, XDG_CACHE_HOME: cache ?? this.folder };
  }

  warpline(...words: string[]): string {
    return execFileSync(this.program, words, { cwd: this.folder, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  /** It is stopped with the servers, if it is still running then. */
  start(...words: string[]): ChildProcessWithoutNullStreams {
    const started = spawn(this.program, words, { cwd: this.folder, env: this.env });
    this.servers.push(started);
    return started;
  }

  /** Gives the address that `warpline view` prints. */
  async serve(...traces: string[]): Promise<string> {
    const server = this.start("view", "--no-browser", ...traces);
    let errors = "";
    server.stderr.on("data", (text) => {
      errors += text;
    });
    for await (const line of createInterface(server.stdout)) return line;
    throw new Error(`warpline view ended: ${errors}`);
  }

  async tab(browser: BrowserName = "Chromium", viewport = { width: 1440, height: 860 }): Promise<Tab> {
    this.browsers[browser] ??= BROWSERS[browser]();
    return new Tab(await (await this.browsers[browser]).newPage({ viewport, reducedMotion: "reduce" }));
  }

  async stopServers(): Promise<void> {
    await Promise.all(this.servers.splice(0).map((server) => server.kill() && once(server, "exit")));
  }

  async close(): Promise<void> {
    for (const browser of Object.values(this.browsers)) await (await browser).close();
    await this.stopServers();
    rmSync(this.folder, { recursive: true });
  }
}

export class Tab {
  /** Errors in the page, and requests for anything but the viewer. */
  readonly faults: string[] = [];
  private home = "";

  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && this.faults.push(message.text()));
    page.on(
      "request",
      (request) =>
        request.url().startsWith(this.home) || /^(data|blob):/.test(request.url()) || this.faults.push(request.url()),
    );
  }

  async open(home: string, route = ""): Promise<void> {
    this.home = home;
    await this.page.goto(`${home}#/${route}`);
    await this.settle();
  }

  async go(route: string): Promise<void> {
    await this.open(this.home, route);
  }

  /** Until the page has had all of its answers, and has drawn them. */
  async settle(): Promise<void> {
    await this.page.locator("main").waitFor();
    await this.page.evaluate(async () => {
      for (let quiet = 0; quiet < 4; quiet = document.querySelector("[aria-busy=true]") ? 0 : quiet + 1) {
        await new Promise(requestAnimationFrame);
      }
    });
    assert.deepEqual(this.faults, []);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async click(target: Locator): Promise<void> {
    await target.first().click();
    await this.settle();
  }

  link(name: string | RegExp, within = this.page.locator("main")): Promise<void> {
    return this.click(within.getByRole("link", { name, exact: true }));
  }

  button(name: string | RegExp): Promise<void> {
    return this.click(this.page.getByRole("button", { name, exact: true }));
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settle();
  }

  /** Until the address has a parameter, which may be written after a pause. */
  async keeps(name: string): Promise<void> {
    await this.page.waitForFunction((key) => new URLSearchParams(location.hash.split("?")[1]).has(key), name);
  }

  async csv(): Promise<string> {
    const download = this.page.waitForEvent("download");
    await this.button("CSV");
    return readFileSync(await (await download).path(), "utf8");
  }

  /** The texts of a row's cells. */
  async cells(row: Locator): Promise<string[]> {
    return (await row.first().locator("td").allInnerTexts()).map((text) => text.trim());
  }

  region(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** Waits for some text to be shown. */
  async sees(where: Locator, text: string | RegExp): Promise<void> {
    await where
      .filter({ hasText: text })
      .first()
      .waitFor()
      .catch(async () => {
        assert.fail(`No ${text} at ${this.page.url()} in: ${await this.page.locator("body").innerText()}`);
      });
  }

  parameter(name: string): Promise<string | null> {
    return this.page.evaluate((key) => new URLSearchParams(location.hash.split("?")[1]).get(key), name);
  }

  /** The timeline's view after an action that must change it, as the address then holds it. */
  async viewAfter(action: () => Promise<unknown>): Promise<{ start: number; length: number }> {
    const before = await this.parameter("view");
    await action();
    await this.page.waitForFunction(
      (old) => new URLSearchParams(location.hash.split("?")[1]).get("view") !== old,
      before,
    );
    await this.settle();
    const [start = 0, end = Infinity] = (await this.parameter("view"))?.split(",").map(Number) ?? [];
    return { start, length: end - start };
  }

  /** A point on the timeline: in the row with this name, and a share of the way across. */
  async point(row: string | RegExp, across: number): Promise<[number, number]> {
    const canvas = await this.page.getByRole("img", { name: "Timeline" }).first().boundingBox();
    const label = await this.page.locator(".label", { hasText: row }).first().boundingBox();
    assert.ok(canvas && label);
    return [canvas.x + across * canvas.width, label.y + 12];
  }

  /** The red, green and blue that a canvas has at a point of the page. */
  colourAt([x, y]: [number, number]): Promise<number[]> {
    return this.page.evaluate(
      ([left = 0, top = 0]) => {
        const canvas = document.elementFromPoint(left, top) as HTMLCanvasElement;
        const box = canvas.getBoundingClientRect();
        return [...(canvas.getContext("2d")?.getImageData(left - box.x, top - box.y, 1, 1).data ?? [])].slice(0, 3);
      },
      [x, y],
    );
  }

  async find(text: string): Promise<void> {
    await this.page.getByRole("textbox").fill(text);
    await this.settle();
    // A sampled line of code may hold the text too.
    do await this.press("Enter");
    while ((await this.region("Selection").locator(".tag").innerText()) !== "kernel");
    await this.sees(this.region("Selection").getByRole("heading"), text);
    await this.press("Escape");
  }
}

export const isBlue = ([red = 0, , blue = 0]: number[]): boolean => blue > red + 40;
