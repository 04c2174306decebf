// Every view's page, for an admin and for a guest, on both databases, at a tenth of TICKETS and at TICKETS.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { OPTIONS, expect, test } from "../support/cluster.ts";
import { Server, type User } from "../support/server.ts";
import { cookieOf, medianOf, printRow, timed } from "./timing.ts";

const [TICKETS, EVERY] = [Number(process.env.TICKETS ?? 100_000), Number(process.env.EVERY ?? 1)];
const MATCHING = new RegExp(process.env.MATCHING ?? "");
const [SLOWEST, GROWTH] = [30, 15];
const PLAIN = "layout=list";

const product = (...lists: string[][]) => lists.reduce((all, list) => all.flatMap((start) => list.map((next) => [start, next].filter(Boolean).join("&"))));

function views(parent: string): string[] {
  const alone = ["status=open", "status=blocked,inReview", "priority=high", "assignee=agent0", "assignee=none", "project=P0"];
  const narrowings = ["", ...alone, "project=none", `parent=${parent}`, "parent=none", "ready=true", "ready=false", "blocked=true", "blocked=false"];
  const all = "status=open&priority=high&assignee=agent0&project=P0&ready=true&label=bug&q=billing";
  const several = ["assignee=agent0,me,none", "project=P0,P1", "label=bug,docs", "iteration=current", "iteration=none"];
  const left = ["not_status=done,cancelled", "not_priority=low", "not_assignee=none", "not_project=P0", "not_label=bug", "not_iteration=current"];
  const days = ["created=-7d..", "created=..-60m", "updated=today", "due=..2w", "due=none", "finished=-1m.."];
  const filters = [...product(narrowings, ["", "label=bug"], ["", "q=billing"]), ...several, ...left, ...days, "q=zeppelin", all];
  const groups = ["", ...["status", "priority", "assignee", "project", "label"].map((group) => `group=${group}`)];
  const shapes = [...product(["layout=tree", "layout=list"], groups), "layout=board"];
  const sorts = ["", ...["newest", "oldest", "updated", "priority", "due", "title", "rank"].map((sort) => `sort=${sort}`)];
  // Without a search, the newest come first anyway.
  const distinct = product(shapes, filters, sorts).filter((view) => view.includes("q=") || !view.includes("newest"));
  return distinct.filter((view) => MATCHING.test(view)).filter((_, place) => place % EVERY === 0);
}

/** A hundred agents and a hundred projects, of which the guest is in ten. Gives the key of a parent that it sees. */
async function furnish(server: Server, admin: User, guest: User): Promise<string> {
  const post = async (route: string, body: object) => (await server.rest(admin, "POST", route, body)) as { key: string };
  for (let place = 0; place < 100; place++) {
    await post("/agents", { name: `agent${String(place)}` });
    await post("/projects", { name: `P${String(place)}` });
    if (place < 10) await post(`/projects/P${String(place)}/members`, { principal: guest.id });
  }
  await post("/projects/P0/members", { principal: "agent0" });
  await post("/iterations", {});
  const { key } = await post("/tickets", { title: "A large parent", project: "P0" });
  for (let made = 0; made < 500; made++) await post("/tickets", { title: `Billing step ${String(made)}`, parent: key, labels: ["bug"], iteration: "current" });
  return key;
}

/** The time of each view, and a way to take one with more care. */
async function sweep(server: Server, user: User, all: string[]) {
  const cookie = await cookieOf(server.url, user);
  const once = (view: string) => timed(`${server.url}/w/acme/tickets?${view}`, cookie);
  const times = new Map<string, number>();
  for (const view of all) times.set(view, await once(view));
  const again = (view: string, tries = 5) => medianOf(tries, () => once(view));
  return { times, again, plain: await again(PLAIN, 101) };
}

/** Leaves a backup at each size in `folder`, unless an earlier run has. */
async function seed(folder: string, sizes: number[]): Promise<{ admin: User; guest: User; parent: string }> {
  const cast = path.join(folder, `${String(TICKETS)}.json`);
  if (!existsSync(cast)) {
    const server = new Server();
    try {
      const [admin, guest] = [server.createUser("Ada"), server.createUser("Gus", "member")];
      await server.start(...OPTIONS);
      const parent = await furnish(server, admin, guest);
      await server.stop();
      for (const [place, size] of sizes.entries()) {
        server.command(["admin", "seed", "--workspace", "acme", "--tickets", String(size - (sizes[place - 1] ?? 501))]);
        server.command(["backup", path.join(folder, `${String(size)}.tar.gz`)]);
      }
      writeFileSync(cast, JSON.stringify({ admin, guest, parent }));
    } finally {
      await server.dispose();
    }
  }
  return JSON.parse(readFileSync(cast, "utf8")) as Awaited<ReturnType<typeof seed>>;
}

test("every view", async ({ postgres }, info) => {
  test.setTimeout(0);
  const [sizes, folder] = [[TICKETS / 10, TICKETS], process.env.SEEDED ?? info.outputPath()];
  mkdirSync(folder, { recursive: true });
  const { admin, guest, parent } = await seed(folder, sizes);
  const [all, servers] = [views(parent), [] as Server[]];
  try {
    const byDatabase = { SQLite: [] as Server[], PostgreSQL: [] as Server[] };
    for (const size of sizes) {
      const url = postgres.url.replace(/postgres$/, `size${String(size)}`);
      execFileSync("psql", [postgres.url, "-c", `CREATE DATABASE size${String(size)}`]);
      for (const [list, settings] of [[byDatabase.SQLite, {}], [byDatabase.PostgreSQL, { BATON_DATABASE_URL: url }]] as const) {
        const server = new Server({ ...settings });
        list.push(server);
        servers.push(server);
        server.command(["restore", path.join(folder, `${String(size)}.tar.gz`)]);
      }
      // It would otherwise do so in the middle of the sweep.
      execFileSync("psql", [url, "-c", "VACUUM ANALYZE"]);
    }

    console.log(`${String(all.length)} views\n| Database | Reader | Tickets | Plain list ms | Median ms | Slowest ms | Times the list | Slowest view |`);
    for (const [database, pair] of Object.entries(byDatabase)) {
      if ((process.env.DATABASE ?? database) !== database) continue;
      for (const server of pair) {
        await server.start(...OPTIONS);
        // Only now, so that it has tickets of its own in projects that it does not see.
        await server.rest(admin, "PATCH", `/members/${guest.id}`, { role: "guest" });
      }
      for (const [reader, user] of Object.entries({ admin, guest })) {
        const sweeps = [];
        for (const [place, server] of pair.entries()) {
          const { times, again, plain } = await sweep(server, user, all);
          sweeps.push({ times, again });
          // One request may have met a hiccup of the machine's, so whichever is slowest is taken again until it stays so.
          const [slowest, time] = await worst(times, again);
          const median = [...times.values()].sort((a, b) => a - b)[times.size >> 1] ?? 0;
          printRow(database, reader, String(sizes[place]), plain, median, time, time / plain, slowest);
          expect.soft(time / plain, slowest).toBeLessThanOrEqual(SLOWEST);
        }
        const [small, large] = sweeps;
        if (!small || !large) continue;
        const growths = new Map(all.map((view) => [view, (large.times.get(view) ?? 0) / (small.times.get(view) ?? 1)]));
        const [steepest, growth] = await worst(growths, async (view) => (await large.again(view)) / (await small.again(view)));
        printRow(database, reader, "steepest growth", growth, steepest);
        expect.soft(growth, steepest).toBeLessThanOrEqual(GROWTH);
      }
      for (const server of pair) await server.stop();
    }
  } finally {
    for (const server of servers) await server.dispose();
  }
});

async function worst(figures: Map<string, number>, again: (view: string) => Promise<number>): Promise<[string, number]> {
  for (const confirmed = new Set<string>(); ; ) {
    const [view, figure] = [...figures].reduce((most, next) => (next[1] > most[1] ? next : most));
    if (confirmed.has(view)) return [view, figure];
    confirmed.add(view);
    figures.set(view, await again(view));
  }
}
