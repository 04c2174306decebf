// A git repository, and real runners of the agent `coder` in it.

import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect } from "@playwright/test";
import type { Server, User } from "../support/server.ts";

type Json = Record<string, unknown>;

export const SCRIPTED = [process.execPath, path.join(import.meta.dirname, "scripted-agent.js")];

/** Git then knows no user and no settings of this machine's. */
const BARE = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const POLLING = { timeout: 30_000, intervals: [50, 100] };

export class Workshop {
  readonly folder = mkdtempSync(path.join(tmpdir(), "baton-workshop-"));
  readonly checkout = path.join(this.folder, "shop");
  private readonly log = path.join(this.folder, "methods");
  private runner: ChildProcess | undefined;
  private token: string | undefined;

  constructor(
    private readonly server: Server,
    private readonly owner: User,
  ) {
    Object.assign(server.settings, BARE, { SCRIPTED_LOG: this.log });
    mkdirSync(this.checkout);
    this.git("init", "--initial-branch=main");
    this.commit("README.md", "A shop\n");
  }

  api(method: string, route: string, body?: object): Promise<Json> {
    return this.server.rest(this.owner, method, route, body) as Promise<Json>;
  }

  git(...words: string[]): string {
    const person = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
    return execFileSync("git", [...person, ...words], { cwd: this.checkout, env: { ...process.env, ...BARE }, stdio: "pipe" }).toString().trimEnd();
  }

  write(name: string, text: string): void {
    writeFileSync(path.join(this.checkout, name), text);
  }

  read(name: string): string {
    return readFileSync(path.join(this.checkout, name), "utf8");
  }

  commit(name: string, text: string): void {
    this.write(name, text);
    this.git("add", name);
    this.git("commit", "-m", `Write ${name}`);
  }

  /** Their folders' names, without the person's own checkout. */
  worktrees(): string[] {
    return [...this.git("worktree", "list", "--porcelain").matchAll(/^worktree (.*)/gm)].slice(1).map(([, folder = ""]) => path.basename(folder));
  }

  /** What the scripted agent has been asked. */
  methods(): string[] {
    return existsSync(this.log) ? readFileSync(this.log, "utf8").trim().split("\n") : [];
  }

  async start(options: string[], command: string[]): Promise<void> {
    this.token ??= (await this.api("POST", "/agents", { name: "coder" })).token as string;
    this.runner = this.server.spawn(["agent", "run", "--url", this.server.url, "--token", this.token, "--repo", this.checkout, ...options, "--", ...command]);
    await this.until("/agents/coder", { online: true });
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.runner?.kill(signal)) await once(this.runner, "exit");
  }

  async dispose(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  /** Makes a ticket of these lines and dispatches it. Gives its run's route. */
  async give(lines: string[], terms: Json = {}, title = "Some work"): Promise<string> {
    const { key } = await this.api("POST", "/tickets", { title, description: lines.join("\n") });
    return this.dispatch(key as string, terms);
  }

  async dispatch(ticket: string, terms: Json = {}): Promise<string> {
    return `/assignments/${(await this.api("POST", "/assignments", { agent: "coder", ticket, ...terms })).id as string}`;
  }

  async latestRun(ticket: string): Promise<string> {
    return `/assignments/${((await this.api("GET", `/assignments?ticket=${ticket}`)).items as Json[])[0]?.id as string}`;
  }

  async until(route: string, match: Json, timeout = POLLING.timeout): Promise<Json> {
    await expect.poll(() => this.api("GET", route), { ...POLLING, timeout }).toMatchObject(match);
    return this.api("GET", route);
  }

  async transcript(run: string): Promise<string> {
    return (await this.server.all(this.owner, `${run}/transcript`)).map(({ kind, text }) => `[${kind as string}] ${text as string}`).join("\n");
  }

  async untilSaid(run: string, words: string): Promise<void> {
    await expect.poll(() => this.transcript(run), POLLING).toContain(words);
  }
}

/** A fixture, for tests with a browser and without. */
export async function workshop({ server, owner }: { server: Server; owner: User }, use: (shop: Workshop) => Promise<void>): Promise<void> {
  const shop = new Workshop(server, owner);
  try {
    await use(shop);
  } finally {
    await shop.dispose();
  }
}
