// A real Gitea on loopback, with the user `acme` and the repository `acme/shop`.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect } from "@playwright/test";
import { freePorts } from "../support/ports.ts";
import { type Json, fetched } from "./stand-in.ts";

const NOBODY = 65534;

export class Gitea {
  url = "";
  token = "";
  readonly password = "a-test-password";
  private readonly home = mkdtempSync(path.join(tmpdir(), "baton-gitea-"));
  process: ChildProcess | undefined;

  /** `prepare` may fill its database before it serves. A short page makes a few issues need several. */
  async start(pageSize = 2, prepare?: (database: string) => void): Promise<this> {
    const [port = ""] = await freePorts(1);
    this.url = `http://127.0.0.1:${port}`;

    // Gitea refuses to run as root, and another user may not reach the cache.
    const [binary, settings] = [path.join(this.home, "gitea"), path.join(this.home, "app.ini")];
    copyFileSync(fetched("gitea"), binary);
    const sections = {
      server: `HTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nROOT_URL=${this.url}/\nDISABLE_SSH=true\nOFFLINE_MODE=true`,
      database: `DB_TYPE=sqlite3\nPATH=${this.home}/gitea.db\nSQLITE_JOURNAL_MODE=WAL\nSQLITE_TIMEOUT=20000`,
      api: `MAX_RESPONSE_ITEMS=${String(pageSize)}`,
      log: "LEVEL=Error",
      indexer: "ISSUE_INDEXER_TYPE=db",
      security: "INSTALL_LOCK=true",
      webhook: "ALLOWED_HOST_LIST=loopback",
      "cron.update_checker": "ENABLED=false",
    };
    writeFileSync(settings, Object.entries(sections).map(([name, lines]) => `[${name}]\n${lines}\n`).join(""));
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    if (user.uid) execFileSync("chown", ["-R", String(NOBODY), this.home]);
    chmodSync(binary, 0o755);
    const options = { ...user, cwd: this.home, env: { PATH: process.env.PATH, HOME: this.home, USER: "nobody", TZ: "Asia/Tokyo", GITEA_WORK_DIR: this.home } };
    const run = (words: string) => execFileSync(binary, [...words.split(" "), "-c", settings], options).toString().trim();
    run("migrate");
    run(`admin user create --username acme --password ${this.password} --email acme@example.com --must-change-password=false`);
    this.token = run("admin user generate-access-token -u acme --scopes all --raw").split("\n").at(-1) ?? "";
    const serve = async () => {
      this.process = spawn(binary, ["web", "-c", settings], { ...options, stdio: "ignore" });
      await expect.poll(() => fetch(`${this.url}/api/healthz`).then(({ ok }) => ok, () => false), { timeout: 60_000 }).toBe(true);
    };
    await serve();
    await this.call("POST", "/user/repos", { name: "shop", private: true });
    if (prepare) {
      await this.end("SIGTERM");
      prepare(path.join(this.home, "gitea.db"));
      await serve();
    }
    return this;
  }

  async stop(): Promise<void> {
    await this.end("SIGKILL");
    rmSync(this.home, { recursive: true });
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, "exit");
  }

  /** The repository's address for git. */
  remote(): string {
    return `${this.url.replace("//", `//acme:${this.token}@`)}/acme/shop.git`;
  }

  /** Calls a route of the repository. */
  repository(method: string, route: string, body?: object): Promise<Json> {
    return this.call(method, `/repos/acme/shop${route}`, body);
  }

  private async call(method: string, route: string, body?: object): Promise<Json> {
    const headers = { authorization: `token ${this.token}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${route} with ${text}`);
    return JSON.parse(text || "{}") as Json;
  }
}

/** A fixture. */
export async function gitea({}, use: (gitea: Gitea) => Promise<void>): Promise<void> {
  const started = new Gitea();
  try {
    await use(await started.start());
  } finally {
    await started.stop();
  }
}
