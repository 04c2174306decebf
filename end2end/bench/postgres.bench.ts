// Round trips to PostgreSQL, and what they do to the rate of writes.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { OPTIONS, expect, test } from "../support/cluster.ts";
import { Server } from "../support/server.ts";
import { TOKEN_TRIPS, Wire } from "../support/wire.ts";
import { cookieOf, printRow, repeat, timed } from "./timing.ts";

test("round trips", async ({ postgres }) => {
  const wire = await new Wire().open(postgres.url);
  const server = new Server({ BATON_DATABASE_URL: postgres.url });
  try {
    const ada = server.createUser("Ada");
    const call = (method: string, route: string, body?: object) =>
      timed(`${server.url}/api/v1/workspaces/acme${route}`, { authorization: `Bearer ${ada.token}` }, method, body);
    const createMany = (count: number, fields?: object) => repeat(count, () => call("POST", "/tickets", { title: "One", ...fields }));
    const script = test.info().outputPath("wrk.lua");
    writeFileSync(script, `wrk.method, wrk.body = "POST", '{"title": "One"}'`);
    const headers = ["-H", `Authorization: Bearer ${ada.token}`, "-H", "Content-Type: application/json"];
    /** How many tickets wrk creates in five seconds. */
    const load = async () => {
      const options = ["-t1", "-c16", "-d5s", "-s", script, ...headers, `${server.url}/api/v1/workspaces/acme/tickets`];
      const { stdout } = await promisify(execFile)("wrk", options);
      expect(stdout).not.toContain("Non-2xx");
      return Number(/(\d+) requests in/.exec(stdout)?.[1]);
    };
    await server.start(...OPTIONS);
    printRow("Creates a second, on loopback", (await load()) / 5);
    await createMany(1000, { parent: "ACME-2" });
    await server.stop();

    server.settings.BATON_DATABASE_URL = wire.url;
    await server.start(...OPTIONS);
    const cookie = await cookieOf(server.url, ada);
    printRow("Round trips: a lone create", await wire.tripsOf(() => createMany(1)));
    let made = 0;
    const trips = await wire.tripsOf(async () => (made = await load()), 1);
    printRow("Round trips: a create under load", trips / made);
    for (const [name, key] of [["a ticket page", "ACME-1"], ["the page of a parent", "ACME-2"]] as const) {
      printRow(`Round trips: ${name}`, await wire.tripsOf(() => timed(`${server.url}/w/acme/tickets/${key}`, cookie)));
    }
    printRow("Round trips: deleting 1,000 children", await wire.tripsOfTransaction(() => call("DELETE", "/tickets/ACME-2")) + TOKEN_TRIPS);
    wire.latency = 1;
    printRow("Creates a second, with 1 ms of latency", (await load()) / 5);
  } finally {
    await server.dispose();
    wire.close();
  }
});
