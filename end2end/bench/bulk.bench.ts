// Each command that touches many things, at a size and at ten times that, on both databases.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { OPTIONS, expect, test } from "../support/cluster.ts";
import { Server, type User } from "../support/server.ts";
import { printRow, repeat } from "./timing.ts";

const GROWTH = 15;

async function measure(server: Server, admin: User, size: number): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  const time = async (name: string, work: () => unknown) => {
    // As autovacuum does within a minute. Until then PostgreSQL takes a new table for a small one.
    const url = server.settings.BATON_DATABASE_URL;
    if (url) execFileSync("psql", [url, "-c", "ANALYZE"]);
    const start = performance.now();
    await work();
    times.set(name, performance.now() - start);
  };
  const call = async (method: string, route: string, body?: object, by = admin) =>
    (await server.rest(by, method, route, body)) as Record<string, string>;
  const post = (route: string, body?: object, by?: User) => call("POST", route, body, by);

  const issue = (place: number) => {
    const on = (other: number, type: string) => ({ issue_id: `x-${String(place)}`, depends_on_id: `x-${String(other)}`, type });
    const blockers = [1, 2, 3].filter((ahead) => place + ahead <= size).map((ahead) => on(place + ahead, "blocks"));
    const dependencies = place ? [on(0, "parent-child"), ...blockers] : [];
    return JSON.stringify({ id: `x-${String(place)}`, title: "A step", status: "open", priority: 2, issue_type: "task", dependencies });
  };
  const file = path.join(server.data, "issues.jsonl");
  writeFileSync(file, Array.from({ length: size + 1 }, (_, place) => issue(place)).join("\n"));
  await time("Import tickets that each block three", () => server.command(["import", "--workspace", "acme", file]));
  const [root] = await server.all(admin, "/tickets?parent=none");
  await time("Delete them as one subtree", () => call("DELETE", `/tickets/${root?.key as string}`));
  await time("Restore it", () => post(`/tickets/${root?.key as string}/restore`));

  const bot = { ...admin, token: (await post("/agents", { name: "bot" })).token ?? "" };
  await post("/projects", { name: "Old" });
  await post("/projects", { name: "New" });
  await time("Move it to a project", () => call("PATCH", `/tickets/${root?.key as string}`, { project: "New", with_descendants: true }));
  const [since, made] = [new Date().toISOString(), [] as string[]];
  await repeat(size, async () => made.push((await post("/tickets", { title: "New", project: "Old" }, bot)).key ?? ""));
  const preview = (from: string) => post("/undo/preview", { agent: "bot", since: from, until: new Date(Date.now() + 1000).toISOString() });
  await time("Preview undoing new tickets", () => preview(since));
  const edited = new Date(Date.now() + 1).toISOString();
  await repeat(size, (place) => call("PATCH", `/tickets/${made[place] ?? ""}`, { priority: "high" }, bot));
  await time("Preview undoing edits", () => preview(edited));
  await time("Delete their project", () => call("DELETE", "/projects/Old"));

  await post("/agents", { name: "busy", max_parallel: 1, ack_timeout_seconds: 3600 });
  await post("/teams", { name: "Crew", leader: "busy" });
  await time("Dispatch to one agent's queue", () => repeat(size, () => post("/tickets", { title: "Queued", team: "Crew" })));
  await time("Delete their team", () => call("DELETE", "/teams/Crew"));
  await time("Revoke that agent", () => call("DELETE", "/members/busy"));

  // Writes that have waited three seconds count as an outage, for which the next step's runs would be given more time.
  await sleep(2000);

  const { id: channel_id } = await post("/channels", { name: "work" });
  await post("/agents", { name: "absent", ack_timeout_seconds: 1 });
  await time("Dispatch to an absent agent until all time out", async () => {
    await repeat(size, (place) => post("/assignments", { agent: "absent", channel_id, description: `Job ${String(place)}` }));
    const left = () => call("GET", "/assignments?status=dispatched&limit=1");
    await expect.poll(left, { intervals: [50], timeout: 300_000 }).toMatchObject({ items: [] });
  });
  return times;
}

test("bulk commands", async ({ postgres }) => {
  test.setTimeout(0);
  console.log("| Database | Command | 200, ms | 2,000, ms | Growth |");
  for (const database of ["SQLite", "PostgreSQL"]) {
    const runs = [];
    for (const size of [200, 2000]) {
      const name = `size${String(size)}`;
      if (database !== "SQLite") execFileSync("psql", [postgres.url, "-c", `CREATE DATABASE ${name}`]);
      const server = new Server(database === "SQLite" ? {} : { BATON_DATABASE_URL: postgres.url.replace(/postgres$/, name) });
      try {
        const admin = server.createUser("Ada");
        await server.start(...OPTIONS);
        runs.push(await measure(server, admin, size));
      } finally {
        await server.dispose();
      }
    }
    for (const [name, small] of runs[0] ?? []) {
      const large = runs[1]?.get(name) ?? 0;
      printRow(database, name, small, large, large / small);
      expect.soft(large / small, `${name} on ${database}`).toBeLessThanOrEqual(GROWTH);
    }
  }
});
