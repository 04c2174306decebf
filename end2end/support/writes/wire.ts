// Stands between a page and its server: notes each write, and loses or holds back answers.

import { type Page, type Request, type Route, expect } from "@playwright/test";
import { writingFunctions } from "./sources.ts";

/** Reads that a person asks for, which even a stale page makes. */
const ASKED_FOR = /^\/fn\/(tickets|source|similar|preview)|\/import$/;
const WRITING = writingFunctions();

export interface Write {
  /** The name of its command or server function, or `upload`. */
  name: string;
  key: unknown;
}

function writeOf(request: Request): Write | undefined {
  const { pathname, searchParams } = new URL(request.url());
  if (request.method() !== "POST" || searchParams.get("dry_run") === "true") return undefined;
  if (pathname === "/fn/run") {
    const { command, key } = request.postDataJSON() as { command: object; key: string | null };
    return { name: Object.keys(command).join(), key: key ?? request };
  }
  const name = pathname.startsWith("/fn/") ? pathname.slice("/fn/".length) : "upload";
  return name === "upload" || WRITING.includes(name) ? { name, key: request } : undefined;
}

export class Wire {
  writes: Write[] = [];
  private readonly unanswered = new Set<Request>();
  private stale = false;
  private readonly heldReads: Route[] = [];
  private spoil: ((route: Route) => Promise<void>)[] = [];

  constructor(private readonly page: Page) {
    page.on("request", (request) => {
      const write = writeOf(request);
      if (!write) return;
      this.writes.push(write);
      this.unanswered.add(request);
    });
    page.on("requestfinished", (request) => this.unanswered.delete(request));
    page.on("requestfailed", (request) => this.unanswered.delete(request));
    page.on("domcontentloaded", () => {
      this.unanswered.clear();
    });
  }

  /** From now on, requests can be spoiled. If the page is to go `stale`, it learns of no change. */
  async tap(stale: boolean): Promise<void> {
    this.stale = stale;
    await this.page.route(/\/fn\/|\/(attachments|import)\?/, async (route) => {
      const isWrite = writeOf(route.request()) !== undefined;
      const spoil = isWrite ? this.spoil.shift() : undefined;
      if (spoil) await spoil(route);
      else if (isWrite || !this.stale || ASKED_FOR.test(new URL(route.request().url()).pathname)) await route.continue();
      else this.heldReads.push(route);
    });
  }

  /** Has the server carry out the next `count` writes at `press`, and keeps their answers from the page. */
  async withhold(count: number, press: () => Promise<unknown>): Promise<Record<"deliver" | "lose", () => Promise<unknown>>> {
    const held: { route: Route; deliver: () => Promise<void> }[] = [];
    const refusals: string[] = [];
    const hold = async (route: Route) => {
      const response = await route.fetch();
      if (!response.ok()) refusals.push(await response.text());
      held.push({ route, deliver: () => route.fulfill({ response }) });
    };
    this.spoil = Array.from({ length: count }, () => hold);
    await press();
    await expect.poll(() => held.length, { message: "writes that reached the server", intervals: [10] }).toBe(count);
    expect(refusals, "refusals").toEqual([]);
    return {
      deliver: () => Promise.all(held.map(({ deliver }) => deliver())),
      lose: () => Promise.all(held.map(({ route }) => route.abort("connectionreset"))),
    };
  }

  /** Waits until so many writes have been sent and all are answered, and the page has drawn that and sent no more. */
  async settled(least: number): Promise<void> {
    const state = async () => {
      const [sent, waiting] = [this.writes.length, this.unanswered.size];
      if (sent < least) return `only ${String(sent)} sent`;
      if (waiting > 0) return "unanswered";
      const drawn = this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      // It fails if the write has led to another page.
      await drawn.catch(String);
      return this.writes.length === sent ? "settled" : "more sent";
    };
    await expect.poll(state, { message: "the page's writes", intervals: [10] }).toBe("settled");
  }

  async reset(): Promise<void> {
    [this.stale, this.spoil, this.writes] = [false, [], []];
    // A read of a page that has been left is never acknowledged.
    void Promise.allSettled(this.heldReads.splice(0).map((route) => route.continue()));
    await this.page.unrouteAll({ behavior: "ignoreErrors" });
  }
}
