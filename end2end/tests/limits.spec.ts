// Limits on counts and texts: each admits what is at it, and names itself to what is over.

import { once } from "node:events";
import { type Json, bearer, expect, problem, test as base } from "../support/caller.ts";
import { Server } from "../support/server.ts";
import { type Asked, type Reply, StandIn } from "../trackers/stand-in.ts";

/** Takes any webhook, and is a tracker with no issues. */
class Remote extends StandIn {
  readonly paths = new Set<string>();

  protected answer({ url }: Asked): Reply {
    this.paths.add(url.pathname);
    return { status: 200, body: /\/(issues|pulls)/.test(url.pathname) ? [] : {} };
  }
}

const test = base.extend<{ remote: Remote; fill: (route: string, limit: number, words: string, nth: (name: string) => Json) => Promise<Json[]> }>({
  remote: async ({}, use) => {
    const remote = await new Remote().start();
    await use(remote);
    remote.stop();
  },

  /** Races three times as many creations as there is room for, makes room for one more, and gives what is there then. */
  fill: async ({ api, call, server, owner }, use) => {
    await use(async (route, limit, words, nth) => {
      const replies = await race(limit * 3, (n) => call("POST", route, nth(`n${String(n)}`)));
      const made = replies.filter(({ status }) => status === 201).map(({ body }) => String(body.id));
      expect(made).toHaveLength(limit);
      expect(replies.filter(({ status }) => status !== 201)).toMatchObject(Array(limit * 2).fill(overLimit(words)));

      await api("DELETE", `${route}/${String(made.pop())}`);
      made.push(String((await api("POST", route, nth("last"))).id));
      const kept = await server.all(owner, route);
      expect(kept.map(({ id }) => id)).toEqual(expect.arrayContaining(made));
      return kept;
    });
  },
});

function overLimit(words: string): Json {
  return problem(422, "limit_exceeded", words);
}

/** Does something so many times, fifty at once. */
async function race<T>(count: number, nth: (n: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) {
    results.push(...(await Promise.all(Array.from({ length: Math.min(50, count - results.length) }, (_, n) => nth(results.length + n)))));
  }
  return results;
}

test("a workspace has 100 teams", async ({ api, fill }) => {
  await api("POST", "/agents", { name: "scout" });
  expect(await fill("/teams", 100, "100 teams", (name) => ({ name, leader: "scout" }))).toHaveLength(100);
  expect(await api("POST", "/tickets", { title: "Task", team: "last" })).toMatchObject({ assignee: { name: "scout" } });
});

test("a workspace has 100 pipelines, and one event runs them all", async ({ api, fill, server, owner }) => {
  const kept = await fill("/pipelines", 100, "100 pipelines", (name) => ({ name, trigger: "TicketCancelled", steps: [{ type: "message", content: name }] }));
  await api("POST", "/tickets", { title: "Task" });
  await api("POST", "/tickets/ACME-1/status", { status: "cancelled" });
  await expect.poll(() => server.all(owner, "/pipeline-runs?status=completed")).toHaveLength(100);
  const said = await server.all(owner, "/tickets/ACME-1/comments");
  expect(said.map(({ content }) => content).sort()).toEqual(kept.map(({ name }) => name).sort());
});

test("a workspace has 50 webhooks, and one event reaches them all", async ({ api, fill, remote }) => {
  const kept = await fill("/webhooks", 50, "50 webhooks", (name) => ({ name, url: `${remote.url}/${name}`, kinds: ["TicketCreated"] }));
  await api("POST", "/tickets", { title: "Task" });
  await expect.poll(() => remote.paths).toEqual(new Set(kept.map(({ name }) => `/${String(name)}`)));
});

test("a workspace has 50 connections, and each of them syncs and can be edited", async ({ api, fill, remote }) => {
  const connection = (name: string) => ({ provider: "gitea", base_url: remote.url, target: `acme/${name}`, token: remote.token });
  const kept = await fill("/connections", 50, "50 connections", connection);
  for (const { id, target } of kept) {
    expect(await api("POST", `/connections/${String(id)}/sync`)).toMatchObject({ last_error: null });
    expect(remote.paths).toContain(`/api/v1/repos/${String(target)}/issues`);
  }
  expect(await api("PATCH", `/connections/${String(kept[0]?.id)}`, { read_only: true })).toMatchObject({ read_only: true });
});

test("a workspace has 100 shared views, and a person 100 more", async ({ fill }) => {
  expect(await fill("/views", 100, "100 shared views", (name) => ({ name, shared: true, query: "" }))).toHaveLength(100);
  expect(await fill("/views", 100, "at most 100", (name) => ({ name: `My ${name}`, query: "" }))).toHaveLength(200);
});

test("an agent has 100 changes waiting for approval", async ({ api, call }) => {
  const agent = bearer((await api("POST", "/agents", { name: "scout", autonomy: "act_with_approval" })).token);
  const replies = await race(300, (n) => call("POST", "/tickets", { title: `Task ${String(n)}` }, agent));
  expect(replies.filter(({ status }) => status !== 202)).toMatchObject(Array(200).fill(overLimit("100 of your changes wait")));

  await api("POST", `/approvals/${String(replies.find(({ status }) => status === 202)?.body.approval_id)}/approve`);
  expect((await api("GET", "/tickets")).items).toHaveLength(1);
  expect(await call("POST", "/tickets", { title: "One more" }, agent)).toMatchObject({ status: 202 });
});

test("an undo takes 2,000 tickets, and one that is refused changes nothing", async ({ api, call, server, owner }) => {
  const agent = bearer((await api("POST", "/agents", { name: "scout", delivery: "pull" })).token);
  const channel = await api("POST", "/channels", { name: "work" });
  const { id: assignment } = await api("POST", "/assignments", { agent: "scout", channel_id: channel.id, description: "Go" });
  await call("POST", `/assignments/${String(assignment)}/ack`, undefined, agent);
  const create = async () => (await call("POST", "/tickets", { title: "Task" }, agent)).body;
  const [first, second] = [await create(), await create()];
  await race(1_999, create);

  const head = await api("GET", "/audit/head");
  for (const route of ["/undo/preview", "/undo"]) {
    for (const scope of [{ assignment }, { agent: "scout", since: first.created_at }]) {
      expect(await call("POST", route, scope)).toMatchObject(overLimit("2001 tickets; one undo takes 2000"));
    }
  }
  expect(await api("GET", "/audit/head")).toEqual(head);
  expect(await api("GET", `/assignments/${String(assignment)}`)).toMatchObject({ status: "accepted" });

  expect((await api("POST", "/undo", { agent: "scout", since: second.created_at })).tickets).toHaveLength(2_000);
  expect(await server.all(owner, "/tickets")).toMatchObject([{ key: first.key }]);
});

test("a pipeline's text is given 16,000 characters of a description or a result, and the originals stay whole", async ({ api, call, server, owner }) => {
  const agent = bearer((await api("POST", "/agents", { name: "scout", delivery: "pull" })).token);
  const steps = [
    { type: "dispatch", agent: "scout", description: "{{ ticket.description }}" },
    { type: "message", content: "Result: {{ previous.result }}" },
  ];
  await api("POST", "/pipelines", { name: "Echo", trigger: "TicketCancelled", steps });

  for (const length of [16_000, 16_001, 87_000]) {
    const [description, summary] = ["語".repeat(length), "é".repeat(length)];
    const cut = (text: string) => (length > 16_000 ? `${text.slice(0, 16_000)}…` : text);
    const ticket = `/tickets/${String((await api("POST", "/tickets", { title: "Task", description })).key)}`;
    await api("POST", `${ticket}/status`, { status: "cancelled" });

    const queued = () => server.all(owner, "/assignments?status=queued");
    await expect.poll(queued).toHaveLength(1);
    const work = `/assignments/${String((await queued())[0]?.id)}`;
    await call("POST", `${work}/ack`, undefined, agent);
    await call("POST", `${work}/complete`, { status: "completed", summary }, agent);

    await expect.poll(async () => (await server.all(owner, `${ticket}/comments`)).map(({ content }) => content)).toContain(`Result: ${cut(summary)}`);
    expect(await api("GET", work)).toMatchObject({ description: cut(description), result: summary });
    expect(await api("GET", ticket)).toMatchObject({ description });
  }
});

test("a search, a key, a text and a number are admitted at their limits, and refused just and far over", async ({ api, call }) => {
  await api("POST", "/agents", { name: "scout" });
  await api("POST", "/tickets", { title: "Task" });
  const edit = (fields: Json) => call("PATCH", "/agents/scout", fields);
  const limits: [number, string, (size: number) => ReturnType<typeof call>][] = [
    [500, "limit is 500", (n) => call("GET", `/tickets?q=${"a".repeat(n)}`)],
    [255, "limit is 255", (n) => call("POST", "/tickets", { title: "Task" }, { "idempotency-key": "k".repeat(n) })],
    [2_000, "limit is 2000", (n) => call("POST", "/tickets/ACME-1/pull-requests", { url: "https://a.test/".padEnd(n, "a") })],
    [8_000, "limit is 8000", (n) => call("POST", "/teams", { name: `Of ${String(n)}`, leader: "scout", protocol: "a".repeat(n) })],
    [2_000, "limit is 2000", (n) => edit({ description: "語".repeat(n) })],
    [100, "100 capabilities", (n) => edit({ capabilities: Array.from({ length: n }, (_, index) => String(index)) })],
    [10_000, "1 to 10000", (n) => edit({ max_parallel: n })],
    [30 * 86_400, "1 to 2592000", (n) => edit({ run_timeout_seconds: n })],
    [1e12, "limit is 1000000000000", (n) => edit({ budget_cents: n })],
  ];
  for (const [limit, words, ofSize] of limits) {
    expect((await ofSize(limit)).status, words).toBeLessThan(300);
    for (const size of [limit + 1, limit * 100]) expect(await ofSize(size)).toMatchObject(overLimit(words));
  }
});

test("a secret key has at least 32 characters", async () => {
  for (const key of ["", "k", "k".repeat(31), ` ${"k".repeat(31)}\n`]) {
    const server = new Server({ BATON_SECRET_KEY: key });
    try {
      expect(await once(server.spawn(["serve", "--listen", "127.0.0.1:0"]), "close")).toEqual([1, null]);
      expect(server.log).toContain("the secret key must have at least 32 characters");
    } finally {
      await server.dispose();
    }
  }
  for (const length of [32, 100_000]) {
    const server = new Server({ BATON_SECRET_KEY: "k".repeat(length) });
    try {
      await server.start();
      expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
    } finally {
      await server.dispose();
    }
  }
});
