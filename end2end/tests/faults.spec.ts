// The fault run. `scripts/faults` gives it 100 rounds; it is the same run, shortened, here.

import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { OPTIONS, expect, test as base } from "../support/cluster.ts";
import type { Server, User } from "../support/server.ts";

const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 6);
const test = base.extend({ baseURL: undefined });
test.use({ serveOptions: [OPTIONS, { scope: "test" }] });
test.setTimeout(120_000 + ROUNDS * 10_000);

/** Writes without pause, on the nodes in turn, and remembers all that was acknowledged. */
class Load {
  readonly tickets: string[] = [];
  readonly assignments: string[] = [];
  private running = true;
  private sent = 0;
  private readonly loops: Promise<void>[] = [];

  constructor(
    private readonly nodes: Server[],
    private readonly user: User,
  ) {}

  /** The agent `absent` never answers, so each assignment to it leaves a timer of one second. */
  async start(...workers: string[]): Promise<this> {
    const post = (route: string, body: object) => this.next().rest(this.user, "POST", route, body) as Promise<{ id: string }>;
    await post("/agents", { name: "absent", max_parallel: 10_000, ack_timeout_seconds: 1 });
    for (const agent of ["absent", ...workers]) {
      const { id: channel_id } = await post("/channels", { name: agent });
      this.repeat(100, async () => this.assignments.push((await post("/assignments", { agent, channel_id, description: "Go" })).id));
    }
    for (let writer = 0; writer < 6; writer++) {
      this.repeat(0, async () => this.tickets.push((await post("/tickets", { title: "Under load" })).id));
    }
    return this;
  }

  /** Waits until the load is getting through, and then for a time that differs from round to round. */
  async underWay(round: number): Promise<void> {
    await expect.poll(() => this.tickets.length, { intervals: [20], timeout: 60_000 }).toBeGreaterThan(this.tickets.length + 20);
    await pause((round * 137) % 400);
  }

  async stop(): Promise<void> {
    this.running = false;
    await Promise.all(this.loops);
  }

  async check(): Promise<void> {
    const all = (route: string) => this.next().all(this.user, route);
    const unfinished = async () => (await all("/assignments")).filter((it) => !it.finished_at).map((it) => it.status);
    await expect.poll(unfinished, { timeout: 90_000 }).toEqual([]);
    const [tickets, assignments] = [await all("/tickets"), await all("/assignments")];
    const stored = new Set([...tickets, ...assignments].map((it) => it.id));
    expect([...this.tickets, ...this.assignments].filter((id) => !stored.has(id)), "lost writes").toEqual([]);
    expect(tickets[0]?.number, "a gap in the keys").toBe(tickets.length);

    for (const [kind, ofAbsent] of [["AssignmentTimedOut", true], ["AssignmentCompleted", false]] as const) {
      const theirs = assignments.filter((it) => (it.agent === "absent") === ofAbsent);
      const ends = await all(`/audit?kind=${kind}`);
      expect(ends.map((it) => it.assignment_id).sort(), `one ${kind} for each`).toEqual(theirs.map((it) => it.id).sort());
    }
    expect(await this.next().rest(this.user, "GET", "/audit/verify")).toMatchObject({ ok: true });
    console.log(`${String(this.tickets.length)} tickets and ${String(this.assignments.length)} assignments were acknowledged.`);
  }

  private next(): Server {
    return this.nodes[this.sent++ % this.nodes.length] as Server;
  }

  private repeat(rest: number, write: () => Promise<unknown>): void {
    const loop = async () => {
      while (this.running) await pause(await write().then(() => rest, () => 20));
    };
    this.loops.push(loop());
  }
}

test("SQLite loses nothing to kill -9 under load, and SIGTERM ends it cleanly", async ({ server }) => {
  const load = await new Load([server], server.createUser("Ada")).start();
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      await load.underWay(round);
      await server.stop(round < ROUNDS ? "SIGKILL" : "SIGTERM");
      expect(server.process?.exitCode).toBe(round < ROUNDS ? null : 0);
      await server.start(...OPTIONS);
    }
  } finally {
    await load.stop();
  }
  expect(server.log).toBe("");
  await load.check();
});

test("SIGTERM ends a server whose disk does not answer a request", async ({ server }) => {
  const ada = server.createUser("Ada");
  const file = { filename: "a.txt", content_type: "text/plain", size_bytes: 1 };
  const { id, upload_url } = (await server.rest(ada, "POST", "/artifacts", file)) as { id: string; upload_url: string };
  await fetch(upload_url, { method: "PUT", body: "a" });
  await server.rest(ada, "POST", `/artifacts/${id}/complete`);

  // Opening a pipe that nobody writes to never returns.
  const names = readdirSync(server.data, { recursive: true, encoding: "utf8" });
  const stored = path.join(server.data, String(names.find((name) => name.endsWith(id))));
  rmSync(stored);
  execFileSync("mkfifo", [stored]);
  const url = `${server.url}/api/v1/workspaces/acme/artifacts/${id}/content`;
  const download = get(url, { headers: { authorization: `Bearer ${ada.token}` } });
  await once(download, "finish");
  await server.rest(ada, "GET", "/tickets");

  await Promise.all([once(download, "error"), server.stop()]);
  expect(server.process?.exitCode).toBe(0);
  expect(server.log).toContain("requests unfinished");
});

test("two nodes lose nothing when either is killed or PostgreSQL crashes while agents work", async ({ cluster, postgres, runAgent }) => {
  const nodes = await cluster();
  const ada = nodes[0].createUser("Ada");
  for (const [index, node] of nodes.entries()) {
    const profile = { name: `worker${String(index)}`, max_parallel: 10_000, ack_timeout_seconds: 3600 };
    runAgent(node, ((await node.rest(ada, "POST", "/agents", profile)) as { token: string }).token, "echo", "Done.");
  }
  const load = await new Load(nodes, ada).start("worker0", "worker1");
  try {
    for (let round = 0; round < Math.min(ROUNDS, 30); round++) {
      await load.underWay(round);
      const victim = nodes[round % 3];
      await (victim ? victim.stop("SIGKILL").then(() => victim.start(...OPTIONS)) : postgres.crash());
    }
    await load.underWay(0);
  } finally {
    await load.stop();
  }
  await load.check();
});

test("a result outlasts an outage past its run's limit and a killed runner, which hands its other run back", async ({ server }) => {
  const ada = server.createUser("Ada");
  const post = async (route: string, body: object) => (await server.rest(ada, "POST", route, body)) as Record<string, string>;
  const { token = "" } = await post("/agents", { name: "bot", run_timeout_seconds: 5 });
  const { id: channel_id } = await post("/channels", { name: "work" });
  // The one run ends when the test says so, and the other with its runner.
  const go = path.join(server.data, "go");
  const script = `grep -q Short && goal=${go} || goal=never; while [ ! -e $goal ] && kill -0 $PPID; do sleep 0.1; done; echo Done.`;
  const start = () => server.spawn(["--log", "info", "agent", "run", "--url", server.url, "--token", token, "--parallel", "2", "--", "sh", "-c", script]);
  const states = async () => (await server.all(ada, "/assignments")).map((it) => `${it.status as string}: ${it.result as string}`);

  let runner = start();
  try {
    for (const description of ["Endless", "Short"]) await post("/assignments", { agent: "bot", channel_id, description });
    await expect.poll(() => server.log.match(/starting assignment/g)?.length).toBe(2);
    await pause(500);
    await server.stop("SIGKILL");
    writeFileSync(go, "");
    await pause(5000);
    expect(server.log).toContain("has completed");
    if (runner.kill("SIGKILL")) await once(runner, "exit");

    await server.start(...OPTIONS);
    await expect.poll(() => server.all(ada, "/audit?kind=AssignmentExtended")).toHaveLength(2);
    runner = start();
    await expect.poll(states).toEqual(["completed: Done.", "failed: The agent's runner was killed, and lost this run."]);
  } finally {
    if (runner.kill("SIGKILL")) await once(runner, "exit");
  }
});

test("a full disk is named, reads go on, and writes resume once there is room", async ({ server }) => {
  await server.stop();
  test.skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "none", server.data]).status !== 0, "It needs the right to mount.");
  try {
    writeFileSync(path.join(server.data, "ballast"), Buffer.alloc(4_000_000));
    const ada = server.createUser("Ada");
    await server.start(...OPTIONS);
    const create = () => server.rest(ada, "POST", "/tickets", { title: "Long", description: "word ".repeat(20_000) });
    let made = 0;
    const fill = async () => {
      for (; made < 100; made++) await create();
    };
    await expect(fill()).rejects.toThrow(/"status":503.*disk is full/);
    expect(await server.all(ada, "/tickets")).toHaveLength(made);

    rmSync(path.join(server.data, "ballast"));
    expect(await create()).toMatchObject({ number: made + 1 });
    await server.stop("SIGKILL");
    expect(server.command(["audit", "verify", "--workspace", "acme"])).toMatchObject({ ok: true });
  } finally {
    await server.stop();
    execFileSync("umount", [server.data]);
  }
});
