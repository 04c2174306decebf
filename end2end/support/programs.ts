// Other programs that a test runs, and ends.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect } from "@playwright/test";

export class Programs {
  /** Their home. A program that gives up being root can still read it. */
  readonly folder = mkdtempSync(path.join(tmpdir(), "baton-programs-"));
  private readonly running: ChildProcess[] = [];

  constructor() {
    chmodSync(this.folder, 0o755);
  }

  write(name: string, content: string): string {
    writeFileSync(path.join(this.folder, name), content);
    return path.join(this.folder, name);
  }

  /** Writes `certificate.pem` and `key.pem` for localhost, and gives the path of the first. */
  certify(): string {
    const subject = "-subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem";
    execFileSync("openssl", `req -x509 ${key} ${subject} -out certificate.pem`.split(" "), { cwd: this.folder, stdio: "ignore" });
    return path.join(this.folder, "certificate.pem");
  }

  /** Returns once it listens on the port. */
  async start(port: string, program: string, ...options: string[]): Promise<void> {
    const env = { PATH: `${process.env.PATH ?? ""}:/usr/sbin`, HOME: this.folder };
    const child = spawn(program, options, { cwd: this.folder, env });
    this.running.push(child);
    let said = "";
    child.stderr.on("data", (chunk: Buffer) => (said += chunk.toString()));
    const listens = () => {
      const probe = connect(Number(port), "127.0.0.1");
      return once(probe, "connect").then(() => probe.destroy().destroyed, () => said);
    };
    await expect.poll(listens).toBe(true);
  }

  async stop(): Promise<void> {
    await Promise.all(this.running.splice(0).filter((child) => child.kill()).map((child) => once(child, "exit")));
  }

  async end(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}
