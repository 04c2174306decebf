import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { test as withAgent } from "../support/agent.ts";
import { button, expect, open, pick, rail, region, test } from "../support/visitor.ts";

/** Reads the roster and the ticket's key from its prompt, and delegates to each member. */
const LEADER = `
  const prompt = require("node:fs").readFileSync(0, "utf8");
  const { BATON_URL, BATON_WORKSPACE, BATON_TOKEN } = process.env;
  const parent = /## Ticket (\\S+):/.exec(prompt)[1];
  (async () => {
    for (const [, agent, role] of prompt.matchAll(/^- (\\S+) \\(agent\\): (.*)$/gm)) {
      const body = JSON.stringify({ agent, title: role, parent });
      const headers = { authorization: "Bearer " + BATON_TOKEN };
      await fetch(BATON_URL + "/api/v1/workspaces/" + BATON_WORKSPACE + "/delegations", { method: "POST", headers, body });
    }
    console.log("Delegated, as told: " + /## Operating protocol\\s+(.*)/.exec(prompt)[1]);
  })();`;

test("a team's leader delegates to two members, and the tree ends in review", async ({ page, api, server }) => {
  const commands = { lead: [process.execPath, "-e", LEADER], coder: ["echo", "Coded."], tester: ["echo", "Tested."] };
  const runners: ChildProcess[] = [];
  try {
    for (const [name, command] of Object.entries(commands)) {
      const { token } = await api("POST", "/agents", { name });
      runners.push(server.spawn(["agent", "run", "--url", server.url, "--token", token as string, "--", ...command]));
    }
    await api("POST", "/tickets", { title: "Ship the export" });
    await open(page, "automation/teams");
    await button(page, "New team").click();
    await page.getByLabel("Name", { exact: true }).fill("Crew");
    await page.getByLabel("Leader").selectOption("lead");
    for (const [name, role] of Object.entries({ coder: "Write it", tester: "Test it" })) {
      await page.getByRole("checkbox", { name }).check();
      await page.getByLabel(`Role of ${name}`).fill(role);
    }
    await page.getByLabel("Operating protocol").fill("One part each.");
    await button(page, "Save team").click();
    await expect(page.getByRole("listitem", { name: "Crew" })).toContainText(/lead.*Leader.*coder.*Write it/);

    await open(page, "tickets/ACME-1");
    await pick(button(rail(page), /^Team/), "Crew", "Give it to Crew, and start");
    await expect(button(rail(page), "Status: In review")).toBeVisible({ timeout: 30_000 });
    const inReview = { status: "inReview" };
    expect(await api("GET", "/tickets")).toMatchObject({ items: [inReview, inReview, inReview] });
    const logs = region(page, "Delegation chain").getByRole("link");
    await expect(logs).toHaveText([/lead.*Completed/, /coder.*Completed/, /tester.*Completed/]);
    for (const [index, result] of ["Delegated, as told: One part each.", "Coded.", "Tested."].entries()) {
      await logs.nth(index).click();
      await expect(region(page, "Result")).toContainText(result);
      await expect(region(page, "Run log")).toContainText("acknowledged");
      await page.goBack();
    }
  } finally {
    await Promise.all(runners.filter((runner) => runner.kill()).map((runner) => once(runner, "exit")));
  }
});

withAgent("a pipeline is built from a starting point, and its run is followed live", async ({ page, api, agent, expectedErrors }) => {
  expectedErrors.push(/status of [45].*\/fn\/run/);
  await open(page, "automation");
  await page.getByRole("link", { name: /^Write up completed work/ }).click();
  const step = (number: number) => page.getByRole("listitem", { name: `Step ${String(number)}` });
  await step(1).getByLabel("Agent").selectOption(agent.name);
  await button(page, "Post a message").click();
  await step(2).getByLabel("Message").fill("Written up: {{ step1.reslt }}");
  await button(page, "Wait for approval").click();
  await step(3).getByLabel("Question").fill("Publish {{ previous.result }}?");
  await button(step(3), "Move up").click();
  await button(page, "Save pipeline").click();
  await expect(page.getByRole("alert")).toContainText("Step 3: There is no “step1.reslt” here.");
  await step(3).getByLabel("Message").fill("Written up: {{ step1.result }}");
  await button(page, "Save pipeline").click();
  const saved = page.getByRole("listitem", { name: "Write up completed work" });
  await expect(saved.getByRole("listitem")).toHaveText(["Dispatch builder", /approval/, "Comment on the ticket"]);

  await saved.getByRole("link", { name: "Runs" }).click();
  await api("POST", "/tickets", { title: "Export" });
  await api("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await region(page, "Runs").getByRole("link", { name: "Write up completed work" }).click();
  await expect(step(1)).toContainText("Running");
  await agent.step("exit 3");
  await expect(step(1)).toContainText("Failed");
  await button(page, "Retry").click();
  await expect(step(1)).toContainText("Running");
  await agent.step("echo the notes; exit");
  await expect(step(2)).toContainText(/Awaiting approval.*Publish the notes/s);

  await page.getByRole("link", { name: "Inbox" }).click();
  await button(region(page, "Decisions"), "Approve").click();
  await page.goBack();
  await expect(step(3)).toContainText(/Completed.*Written up: the notes/s);
});

test("a server that is killed again and again runs each pipeline once, and each step once", async ({ api, server, owner }) => {
  const agent = { ...owner, token: (await api("POST", "/agents", { name: "scribe" })).token as string };
  const dispatch = (description: string) => ({ type: "dispatch", agent: "scribe", description });
  const steps = [dispatch("First {{ ticket.key }}"), { type: "message", content: "Between" }, dispatch("Second {{ ticket.key }}")];
  await api("POST", "/pipelines", { name: "Twice", trigger: "TicketAssigned", steps });
  const list = async (route: string) => (await api("GET", route)).items as Record<string, string>[];
  const thenKill = async (write: Promise<unknown>) => {
    await write;
    await server.stop("SIGKILL");
    await server.start();
  };

  const keys = ["ACME-1", "ACME-2", "ACME-3"];
  for (const key of keys) {
    await thenKill(api("POST", "/tickets", { title: key, assignee: "me" }));
    for (let step = 0; step < 2; step++) {
      await expect.poll(() => list("/assignments?status=dispatched")).toHaveLength(1);
      const route = `/assignments/${(await list("/assignments?status=dispatched"))[0]?.id ?? ""}`;
      await server.rest(agent, "POST", `${route}/ack`);
      await thenKill(server.rest(agent, "POST", `${route}/complete`, { status: "completed", summary: "Done" }));
    }
  }
  expect((await list("/pipeline-runs")).map((run) => run.status)).toEqual(keys.map(() => "completed"));
  const dispatched = (await list("/assignments")).map((work) => work.description).reverse();
  expect(dispatched).toEqual(keys.flatMap((key) => [`First ${key}`, `Second ${key}`]));
  expect((await list("/tickets/ACME-2/comments")).filter((it) => it.content === "Between")).toHaveLength(1);
  expect(await api("GET", "/audit/verify")).toMatchObject({ ok: true });
});

test("a run is previewed and undone from its log, and a span from the Undo page", async ({ page, api, server, owner }) => {
  const rogue = { ...owner, token: (await api("POST", "/agents", { name: "rogue" })).token as string };
  for (const title of ["Claimed", "Bystander", "Shared"]) await api("POST", "/tickets", { title });
  await server.rest(rogue, "PATCH", "/tickets/ACME-2", { labels: ["earlier"] });
  const { id } = (await server.rest(rogue, "POST", "/tickets/ACME-1/claim")) as { id: string };
  for (const key of ["ACME-2", "ACME-3"]) await server.rest(rogue, "PATCH", `/tickets/${key}`, { priority: "urgent" });
  await api("PATCH", "/tickets/ACME-3", { priority: "low" });

  await open(page, `assignments/${id}`);
  await page.getByRole("link", { name: "Undo…" }).click();
  const listed = page.getByRole("list", { name: "Tickets" });
  await expect(listed).toContainText(/Shared.*Kept: priority.*Owner has changed it since.*from “Urgent” back to “No priority”/);
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject({ priority: "urgent" });
  await button(page, "Undo these changes").click();
  await expect(region(page, "Undo").getByRole("status")).toContainText("1 assignment cancelled, 1 change kept");
  const items = [{ priority: "low" }, { priority: "none", labels: ["earlier"] }, { status: "open", assignee: null }];
  expect(await api("GET", "/tickets")).toMatchObject({ items });

  await page.getByRole("navigation", { name: "Automation" }).getByRole("link", { name: "Undo" }).click();
  await page.getByLabel("Agent").selectOption("rogue");
  await page.getByLabel("From").fill("2020-01-01T00:00");
  await expect(listed).toContainText("Clear the labels");
  await button(page, "Undo these changes").click();
  await expect(region(page, "Undo").getByRole("status")).toContainText("1 ticket restored");
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject({ labels: [] });
});
