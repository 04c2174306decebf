// Two nodes that start together on a PostgreSQL of their own, and S3 storage for them.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { test as base } from "./fixtures.ts";
import { freePorts } from "./ports.ts";
import { Server } from "./server.ts";

export async function script(name: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(path.join(import.meta.dirname, "../../scripts", name), args)).stdout.trim();
}

export const OPTIONS = ["--allow-private-urls", "--rate-limit", "0"];

interface Fixtures {
  postgres: { url: string; crash: () => Promise<unknown> };
  /** The settings that reach a bucket of a real SeaweedFS. */
  bucket: Record<string, string>;
  /** Starts both nodes, with these settings more. */
  cluster: (settings?: Record<string, string>) => Promise<[Server, Server]>;
  /** Starts `baton agent run`, until the test ends. */
  runAgent: (node: Server, token: string, ...command: string[]) => void;
}

export const test = base.extend<Fixtures>({
  postgres: [
    async ({}, use) => {
      const folder = mkdtempSync(path.join(tmpdir(), "baton-postgres-"));
      await use({ url: await script("postgres", "start", folder), crash: () => script("postgres", "crash", folder) });
      await script("postgres", "stop", folder);
    },
    { timeout: 180_000 },
  ],

  bucket: [
    async ({}, use) => {
      const folder = mkdtempSync(path.join(tmpdir(), "baton-s3-"));
      const names = ["s3", "filer", "master", "volume"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
      const ports = await freePorts(names.length);
      const keys = { AWS_ACCESS_KEY_ID: "baton", AWS_SECRET_ACCESS_KEY: "a test secret" };
      const options = [
        ...["-ip=127.0.0.1", "-ip.bind=127.0.0.1", `-dir=${folder}`, "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"],
        ...["-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=100MiB"],
        ...names.map((name, index) => `-${name}=${ports[index] ?? ""}`),
      ];
      const program = await script("conda-program", "weed", "seaweedfs");
      const weed = spawn(program, ["server", ...options], { cwd: folder, env: keys, stdio: "ignore" });
      try {
        // A folder of the filer's is a bucket.
        const make = () => fetch(`http://127.0.0.1:${ports[2] ?? ""}/buckets/files/`, { method: "POST" }).then(({ ok }) => ok, () => false);
        await expect.poll(make, { timeout: 90_000 }).toBe(true);
        const endpoint = `http://127.0.0.1:${ports[0] ?? ""}`;
        await expect.poll(() => fetch(`${endpoint}/files`).then(({ status }) => status, () => 0), { timeout: 30_000 }).toBe(403);
        await use({ ...keys, AWS_ENDPOINT: endpoint, AWS_ALLOW_HTTP: "true", BATON_ARTIFACTS_URL: "s3://files/baton" });
      } finally {
        if (weed.kill("SIGKILL")) await once(weed, "exit");
        rmSync(folder, { recursive: true });
      }
    },
    { timeout: 240_000 },
  ],

  cluster: async ({ postgres }, use, info) => {
    const shared = { BATON_DATABASE_URL: postgres.url, BATON_SECRET_KEY: "a key that both nodes of this test share" };
    const nodes: [Server, Server] = [new Server({ ...shared }), new Server({ ...shared })];
    // Without a bucket, they share a folder.
    mkdirSync(path.join(nodes[0].data, "artifacts"));
    symlinkSync(path.join(nodes[0].data, "artifacts"), path.join(nodes[1].data, "artifacts"));
    await use(async (settings) => {
      for (const node of nodes) Object.assign(node.settings, settings);
      await Promise.all(nodes.map((node) => node.start(...OPTIONS)));
      return nodes;
    });
    await Promise.all(nodes.map((node) => node.dispose()));
    if (info.status !== info.expectedStatus) for (const { log } of nodes) await info.attach("node's log", { body: log });
  },

  runAgent: async ({}, use) => {
    const runners: ChildProcess[] = [];
    await use((node, token, ...command) => {
      runners.push(node.spawn(["agent", "run", "--url", node.url, "--token", token, "--", ...command]));
    });
    await Promise.all(runners.filter((runner) => runner.kill("SIGKILL")).map((runner) => once(runner, "exit")));
  },
});

export { expect };
