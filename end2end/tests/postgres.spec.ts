// What Baton asks of PostgreSQL, and of what stands between them.

import { execFileSync } from "node:child_process";
import { OPTIONS, expect, test as base } from "../support/cluster.ts";
import { freePorts } from "../support/ports.ts";
import { Programs } from "../support/programs.ts";
import { Server } from "../support/server.ts";
import { TOKEN_TRIPS, Wire } from "../support/wire.ts";

const test = base.extend({ baseURL: undefined });

test("a create, a ticket's page and a large deletion take few round trips", async ({ postgres, request }) => {
  const wire = await new Wire().open(postgres.url);
  const server = new Server({ BATON_DATABASE_URL: wire.url });
  try {
    // A command blocks this process, and with it the wire.
    const direct = new Server({ BATON_DATABASE_URL: postgres.url });
    const [ada, max] = [direct.createUser("Ada"), direct.createUser("Max", "member")];
    await direct.dispose();
    await server.start(...OPTIONS);
    const create = (fields: object = {}, by = ada) => server.rest(by, "POST", "/tickets", { title: "One", ...fields });
    const createMany = async (each: number, fields?: object) => {
      const writer = async () => {
        for (let made = 0; made < each; made++) await create(fields);
      };
      await Promise.all(Array.from({ length: 20 }, writer));
    };
    // Then the database, and not this process, is what the writers wait for.
    wire.latency = 10;
    expect((await wire.tripsOf(() => createMany(8), 4)) / 160).toBeLessThanOrEqual(3);
    wire.latency = 0;
    for (const user of [ada, max]) {
      expect(await wire.tripsOf(() => create({}, user))).toBeLessThanOrEqual(8);
      await request.post(`${server.url}/fn/sign_in`, { form: { email: user.email, password: user.password } });
      const open = async () => {
        expect((await request.get(`${server.url}/w/acme/tickets/ACME-1`, { maxRedirects: 0 })).status()).toBe(200);
      };
      expect(await wire.tripsOf(open)).toBeLessThanOrEqual(12);
    }
    await createMany(50, { parent: "ACME-1", labels: ["bug"] });
    expect(await wire.tripsOfTransaction(() => server.rest(ada, "DELETE", "/tickets/ACME-1")) + TOKEN_TRIPS).toBeLessThanOrEqual(50);
  } finally {
    await server.dispose();
    wire.close();
  }
});

test("a node that freezes inside a write holds the others up for under 15 seconds, and they say so", async ({ cluster, postgres }) => {
  const [frozen, other] = await cluster();
  const ada = frozen.createUser("Ada");
  const create = (node: Server) => node.rest(ada, "POST", "/tickets", { title: "One" });
  const holders = "SELECT COUNT(*) FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL";
  const acknowledged: unknown[] = [];
  const load = { goesOn: true };
  const writing = Array.from({ length: 8 }, async () => {
    while (load.goesOn) await create(frozen).then((ticket) => acknowledged.push(ticket), String);
  });
  try {
    const freeze = () => {
      frozen.process?.kill("SIGSTOP");
      const isInside = execFileSync("psql", [postgres.url, "-Atc", holders]).toString().trim() === "1";
      return isInside || !frozen.process?.kill("SIGCONT");
    };
    await expect.poll(freeze, { intervals: [30], timeout: 30_000 }).toBe(true);
    await test.step("the other node writes", () => create(other), { timeout: 15_000 });
    expect(other.log).toContain("another node may have frozen");
  } finally {
    load.goesOn = false;
    frozen.process?.kill("SIGCONT");
    await Promise.all(writing);
  }
  await create(frozen);
  expect((await other.all(ada, "/tickets")).length).toBeGreaterThanOrEqual(acknowledged.length + 2);
  expect(await other.rest(ada, "GET", "/audit/verify")).toMatchObject({ ok: true });
});

test("Baton works through PgBouncer in session mode", async ({ postgres }) => {
  const [url, programs, [port = ""]] = [new URL(postgres.url), new Programs(), await freePorts(1)];
  const settings = `
    [databases]
    * = host=127.0.0.1 port=${url.port}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${port}
    unix_socket_dir =
    pool_mode = session
    auth_type = plain
    auth_file = ${programs.write("users", `"${url.username}" "${url.password}"`)}`;
  url.port = port;
  const server = new Server({ BATON_DATABASE_URL: url.href });
  try {
    const asUser = process.getuid?.() === 0 ? ["--user", "nobody"] : [];
    await programs.start(port, "pgbouncer", ...asUser, programs.write("pgbouncer.ini", settings.replaceAll(/^ +/gm, "")));
    const ada = server.createUser("Ada");
    await server.start();
    await server.rest(ada, "POST", "/tickets", { title: "Through the pooler" });
    expect(await server.all(ada, "/tickets?q=pooler")).toHaveLength(1);
  } finally {
    await server.dispose();
    await programs.end();
  }
});
