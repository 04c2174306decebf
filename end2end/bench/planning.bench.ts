// A project's timeline and forecast, at a size and at ten times that, on both databases.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { OPTIONS, expect, test } from "../support/cluster.ts";
import { Server } from "../support/server.ts";
import { cookieOf, medianOf, printRow, timed } from "./timing.ts";

const GROWTH = 15;
const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

/** A third are done, over ten weeks. The rest have dates, and lie in chains of ten. */
function backlog(size: number): string {
  const row = (place: number) => {
    const [ended, start] = [-1 - (place % 70), place % 60];
    const done = ["Done", inDays(ended - 2), inDays(ended), "", "", ""];
    const open = ["Open", "", "", inDays(start).slice(0, 10), inDays(start + 2).slice(0, 10), place % 10 ? `X-${String(place - 1)}` : ""];
    return [`X-${String(place)}`, `Step ${String(place)}`, "Launch", inDays(-90), ...(place < size / 3 ? done : open)].join();
  };
  return ["Key,Title,Project,Created,Status,Started,Completed,Start date,Due date,Blocked by", ...Array.from({ length: size }, (_, place) => row(place))].join("\n");
}

async function measure(server: Server, size: number): Promise<Record<string, number>> {
  const [ada, file] = [server.createUser("Ada"), test.info().outputPath("backlog.csv")];
  writeFileSync(file, backlog(size));
  server.command(["import", file, "--workspace", "acme"]);
  const url = server.settings.BATON_DATABASE_URL;
  if (url) execFileSync("psql", [url, "-c", "ANALYZE"]);
  await server.start(...OPTIONS);
  expect(await server.rest(ada, "GET", "/projects/Launch/forecast")).toHaveProperty("p85", expect.any(String));
  const cookie = await cookieOf(server.url, ada);
  const page = (tab: string) => medianOf(21, () => timed(`${server.url}/w/acme/projects/Launch/${tab}`, cookie));
  const forecast = () => timed(`${server.url}/api/v1/workspaces/acme/projects/Launch/forecast`, { authorization: `Bearer ${ada.token}` });
  return { "Timeline page": await page("timeline"), "Burn-up page": await page("burn-up"), Forecast: await medianOf(21, forecast) };
}

test("timelines and forecasts", async ({ postgres }) => {
  test.setTimeout(0);
  console.log("| Database | Read | 200, ms | 2,000, ms | Growth |");
  for (const database of ["SQLite", "PostgreSQL"]) {
    const runs = [];
    for (const size of [200, 2000]) {
      const name = `size${String(size)}`;
      if (database !== "SQLite") execFileSync("psql", [postgres.url, "-c", `CREATE DATABASE ${name}`]);
      const server = new Server(database === "SQLite" ? {} : { BATON_DATABASE_URL: postgres.url.replace(/postgres$/, name) });
      runs.push(await measure(server, size).finally(() => server.dispose()));
    }
    for (const [name, small] of Object.entries(runs[0] ?? {})) {
      const large = runs[1]?.[name] ?? 0;
      printRow(database, name, small, large, large / small);
      expect.soft(large / small, `${name} on ${database}`).toBeLessThanOrEqual(GROWTH);
    }
  }
});
