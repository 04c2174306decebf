// The real `baton` binary, on a free port and with a data folder of its own.

import { type ChildProcess, type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

const targetFolder = process.env.CARGO_TARGET_DIR ?? path.join(import.meta.dirname, "../../target");
const binary = process.env.BATON_TEST_BINARY ?? path.join(targetFolder, "debug/baton");

export interface User {
  id: string;
  name: string;
  email: string;
  password: string;
  token: string;
}

export class Server {
  /** Where it listens, with no trailing slash. */
  url = "";
  /** The set-up link of an empty server, or the sign-in link of a demo. */
  entryLink: string | null = null;
  log = "";

  readonly data = mkdtempSync(path.join(tmpdir(), "baton-end2end-"));
  process: ChildProcess | undefined;

  /** `settings` are environment variables for each of its commands. */
  constructor(readonly settings: Record<string, string> = {}) {}

  /** Starts it. After a `stop`, it comes back on the same port with the same data. */
  async start(...options: string[]): Promise<void> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = this.spawn(["serve", "--json", "--listen", listen, ...options]);
    this.process = child;
    for await (const line of createInterface(child.stdout)) {
      const ready = JSON.parse(line) as { url: string; entry_link: string | null };
      this.url = ready.url;
      this.entryLink = ready.entry_link;
      return;
    }
    throw new Error(`baton did not start:\n${this.log}`);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, "exit");
  }

  async dispose(): Promise<void> {
    await this.stop();
    rmSync(this.data, { recursive: true });
  }

  /** Starts a `baton` command that keeps running, and adds what it reports to the log. */
  spawn(args: string[]): ChildProcessWithoutNullStreams {
    const child = spawn(binary, args, { env: this.environment() });
    child.stderr.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    return child;
  }

  /** Runs a `baton` command on this server's data, and gives its JSON result. */
  command(args: string[], input = ""): unknown {
    return JSON.parse(execFileSync(binary, [...args, "--json"], { env: this.environment(), input }).toString());
  }

  createUser(name: string, role = "owner", workspace = "acme"): User {
    const email = `${name.toLowerCase()}@example.com`;
    const password = "correct horse battery";
    const options = ["--email", email, "--name", name, "--workspace", workspace, "--role", role, "--password-stdin"];
    const { id, token } = this.command(["admin", "create-user", ...options], password) as Pick<User, "id" | "token">;
    return { id, name, email, password, token };
  }

  /** Calls a REST route of the workspace `acme`, and fails unless it succeeds. */
  async rest(user: User, method: string, route: string, body?: object): Promise<unknown> {
    const response = await fetch(`${this.url}/api/v1/workspaces/acme${route}`, {
      method,
      headers: { authorization: `Bearer ${user.token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} answered ${text}`);
    return text ? JSON.parse(text) : null;
  }

  /** Every item of a list, over all its pages. */
  async all(user: User, route: string): Promise<Record<string, unknown>[]> {
    const items = [];
    for (let cursor: string | null = ""; cursor !== null; ) {
      const query: string = `${route.includes("?") ? "&" : "?"}limit=200${cursor && `&cursor=${encodeURIComponent(cursor)}`}`;
      const page = (await this.rest(user, "GET", route + query)) as { items: Record<string, unknown>[]; next_cursor: string | null };
      items.push(...page.items);
      cursor = page.next_cursor;
    }
    return items;
  }

  /** Without the caller's settings and tokens, which could point a test at real data. */
  private environment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(BATON_.*|AWS_.*|GITHUB_TOKEN|LINEAR_API_KEY)$/.test(name));
    return { ...Object.fromEntries(inherited), BATON_DATA: this.data, ...this.settings };
  }
}
