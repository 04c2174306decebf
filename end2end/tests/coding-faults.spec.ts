// The runner with a scripted ACP agent: what it relays, and each way in which a run can go wrong.

import { writeFileSync } from "node:fs";
import path from "node:path";
import { SCRIPTED, type Workshop, workshop } from "../coding/workshop.ts";
import { type Json, test as base, expect } from "../support/caller.ts";

const test = base.extend<{ shop: Workshop }>({ shop: workshop });
const holding = (words: string) => expect.stringContaining(words) as unknown;

/** Waits for the run to ask this, and answers. */
async function answer(shop: Workshop, run: string, command: string, answer: string): Promise<void> {
  const { permission } = await shop.until(run, { permission: { command, answer: null }, deadline: null });
  await shop.api("POST", `${run}/permissions/${(permission as Json).id as string}`, { answer });
}

test("nothing is allowed unasked, but by --allow or for the run", async ({ shop }) => {
  await shop.start(["--acp", "--allow", "execute:echo free"], SCRIPTED);
  const commands = ["echo free", "echo once", "echo once", "echo often", "echo often", "touch refused"];
  const run = await shop.give(commands.map((command) => `do: run ${command}`));
  await answer(shop, run, "echo once", "allow_once");
  await answer(shop, run, "echo once", "allow_once");
  await answer(shop, run, "echo often", "allow_for_run");
  await answer(shop, run, "touch refused", "refuse");

  const ended = await shop.until(run, { status: "completed", change: { branch: { files: 0 } } });
  expect(ended.cost_cents).toBeNull();
  expect((await shop.api("GET", "/audit?kind=PermissionRequested")).items).toHaveLength(4);
  expect(await shop.transcript(run)).toMatch(/Allowed by --allow: echo free[^]*Allowed for this run: echo often[^]*\$ touch refused\nreject_once/);
});

test("the agent has Baton's tools under its run's token, and cannot finish past the runner", async ({ shop, server }) => {
  server.settings.MODEL_API_KEY = "sk-a-key-of-the-runners";
  await shop.start(["--acp"], SCRIPTED);
  const tools = ['create_ticket {"title": "Found on the way"}', 'complete_assignment {"status": "completed", "summary": "Early"}', 'close_ticket {"ticket": "ACME-1"}'];
  const run = await shop.give([...tools.map((tool) => `do: tool ${tool}`), "do: spell MODEL_API_KEY", "do: spell BATON_TOKEN", "do: garble"]);

  const { id, result } = await shop.until(run, { status: "completed" });
  expect(result).toMatch(/Your runner completes this[^]*is not done yet[^]*\[masked]\n\[masked]$/);
  expect((await shop.api("GET", "/audit?kind=TicketCreated&ticket=ACME-2")).items).toMatchObject([{ assignment_id: id }]);
  const transcript = await shop.transcript(run);
  expect(transcript).toContain("Not JSON at all");
  expect(transcript).not.toMatch(/runners|baton_run/);
});

test("follow-ups and requested changes go on in one conversation, and each run pays for its own part", async ({ shop }) => {
  await shop.start(["--acp"], SCRIPTED);
  const go = path.join(shop.folder, "go");
  const run = await shop.give(["do: cost 0.25", `do: await ${go}`, "do: write a.txt one"]);
  await shop.until(run, { status: "running", cost_cents: 25 });
  await shop.dispatch("ACME-1", { description: "do: write b.txt two" });
  await shop.until(run, { follow_ups: [{ state: "waiting" }] });
  writeFileSync(go, "");
  await shop.until("/tickets/ACME-1", { status: "inReview" });
  expect(shop.git("show", "baton/ACME-1:b.txt")).toBe("two");

  await shop.api("POST", "/tickets/ACME-1/review", { accept: false, reason: "then: cost 0.40" });
  const next = await shop.latestRun("ACME-1");
  await shop.until(next, { status: "completed", cost_cents: 15, change: { branch: { files: 2 } } });
  expect(shop.methods().filter((method) => method === "session/new")).toHaveLength(1);
  expect(await shop.transcript(next)).not.toContain("replay");
});

const FAILURES = {
  "a crash": ["do: crash", /ended \(exit status: 3\)[^]*Out of cheese/],
  "a stop at the limit of tokens": ["do: stop max_tokens", /max_tokens/],
  "a need to sign in": ["do: sign-in", /needs to sign in[^]*Run scripted login/],
  "too many tool calls": ["do: calls 4\ndo: wait", /cap of 3 tool calls/],
} as const;

for (const [fault, [steps, reason]] of Object.entries(FAILURES)) {
  test(`${fault} fails the run with the reason, and its work is committed`, async ({ shop }) => {
    await shop.start(["--acp", "--max-tool-calls", "3"], SCRIPTED);
    const { result } = await shop.until(await shop.give(["do: write a.txt kept", steps]), { status: "failed" });
    expect(result).toMatch(reason);
    expect(shop.git("show", "baton/ACME-1:a.txt")).toBe("kept");
  });
}

test("an agent that hangs is ended by a cancellation or at the run's limit, and its work is committed", async ({ shop }) => {
  await shop.start(["--acp"], SCRIPTED);
  const run = await shop.give(["do: write a.txt kept", "do: hang"]);
  await shop.untilSaid(run, "Hanging.");
  await shop.api("POST", `${run}/cancel`);
  await shop.untilSaid(run, "The work is on the branch");
  expect([shop.git("show", "baton/ACME-1:a.txt"), shop.methods()]).toEqual(["kept", expect.arrayContaining(["session/cancel"])]);

  const limited = await shop.give(["do: hang"], { run_timeout_seconds: 2 });
  await shop.until(limited, { status: "timed_out" });
  await shop.until(await shop.give(["do: say Next"]), { status: "completed" });
});

test("a flood of output is cut with a mark, and the run still completes", async ({ shop, owner, server }) => {
  await shop.start(["--acp"], SCRIPTED);
  const run = await shop.give(["do: flood", "do: say Dry again"]);
  await shop.until(run, { status: "completed", result: "Dry again" });
  const entries = await server.all(owner, `${run}/transcript`);
  expect(entries.at(-1)).toMatchObject({ kind: "cut" });
  expect(entries.reduce((sum, { text }) => sum + (text as string).length, 0)).toBeLessThan(4.2 * 2 ** 20);
});

test("a budget that is passed in mid-run cancels the turn, and the work is kept", async ({ shop }) => {
  await shop.start(["--acp"], SCRIPTED);
  await shop.api("PATCH", "/agents/coder", { budget_cents: 100 });
  const run = await shop.give(["do: write a.txt kept", "do: cost 0.60", "do: cost 1.20", "do: wait"]);
  await shop.until(run, { status: "cancelled", cost_cents: 120, result: holding("budget") });
  await shop.untilSaid(run, "The work is on the branch");
  expect([shop.git("show", "baton/ACME-1:a.txt"), shop.methods().at(-1)]).toEqual(["kept", "session/cancel"]);
});

test("what a killed runner's agent had written is in the next run's commit", async ({ shop }) => {
  await shop.start(["--acp"], SCRIPTED);
  const run = await shop.give(["do: write a.txt kept", "do: wait"]);
  await shop.untilSaid(run, "Waiting.");
  await shop.stop("SIGKILL");
  await shop.start(["--acp"], SCRIPTED);
  await shop.until(run, { status: "failed", result: holding("runner was killed") });

  const next = await shop.dispatch("ACME-1", { description: "then: write b.txt more" });
  await shop.until(next, { status: "completed" });
  expect((await shop.api("GET", `${next}/diff`)).items).toMatchObject([{ path: "a.txt" }, { path: "b.txt" }]);
});

test("a killed server loses no request, no passage and no commit", async ({ shop, server }) => {
  await shop.start(["--acp"], SCRIPTED);
  const go = path.join(shop.folder, "go");
  const run = await shop.give([`do: await ${go}`, "do: say Said meanwhile", "do: write a.txt kept", "do: run echo asked"]);
  await shop.untilSaid(run, "[message] Waiting.");
  await server.stop("SIGKILL");
  writeFileSync(go, "");
  await server.start();
  await shop.until(run, { permission: { command: "echo asked" } });
  await server.stop("SIGKILL");
  await server.start();
  await answer(shop, run, "echo asked", "allow_once");

  await shop.until(run, { status: "completed", change: { branch: { files: 1 } } });
  expect((await shop.transcript(run)).match(/\[message] .*/g)).toEqual(["[message] Waiting.", "[message] Said meanwhile"]);
});
