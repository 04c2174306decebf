// What a person is asked, and what they are shown before they answer.

import type { Page } from "@playwright/test";
import { hold } from "../support/gate.ts";
import { inspect } from "../support/inspection.ts";
import { test as base, button, chooseAgent, expect, open, pick, rail, region, row, signIn, toasts } from "../support/visitor.ts";

type Call = (method: string, route: string, body?: object) => Promise<Record<string, unknown>>;

/** Calls REST as the agent `scout`. The workspace has one ticket. */
const test = base.extend<{ scout: Call }>({
  scout: async ({ api, server, owner }, use) => {
    const agent = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
    await api("POST", "/tickets", { title: "Release" });
    await use(async (method, route, body) => (await server.rest(agent, method, route, body)) as Record<string, unknown>);
  },
});

const decisions = (page: Page) => region(page, "Decisions");

test("an approval whose effect has changed by the click is refused and shown again", async ({ page, api, scout, expectedErrors }) => {
  expectedErrors.push(/409/);
  await api("PATCH", "/agents/scout", { autonomy: "act_with_approval" });
  await scout("PATCH", "/tickets/ACME-1", { labels: ["scouted"] });
  await open(page, "inbox");
  await expect(decisions(page)).toContainText("scouted");

  const gate = await hold(page, "requests");
  await button(page, "Approve").click();
  await gate.reached;
  await api("PATCH", "/tickets/ACME-1", { labels: ["later"] });
  gate.open();
  await expect(toasts(page)).toContainText("Nothing was done, because this would now do something else");
  await expect(decisions(page)).toContainText("later");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ labels: ["later"] });
  await inspect(page, "changed approval");

  await button(page, "Approve").click();
  await expect(page.getByText("All caught up")).toBeVisible();
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ labels: ["scouted"] });
});

test("an approval follows the ticket, and outlasts its agent's pause", async ({ page, api, scout, expectedErrors }) => {
  expectedErrors.push(/status of 4.*\/fn\/run/);
  await api("PATCH", "/agents/scout", { autonomy: "act_with_approval" });
  await scout("PATCH", "/tickets/ACME-1", { priority: "urgent" });
  await open(page, "inbox");
  await api("PATCH", "/tickets/ACME-1", { priority: "low" });
  await expect(decisions(page)).toContainText("from Low to Urgent");

  await api("POST", "/agents/scout/pause");
  await expect(decisions(page)).toContainText("cannot be done now");
  await inspect(page, "paused approval");
  await button(page, "Approve").click();
  await expect(toasts(page)).toContainText("The request waits");
  await api("POST", "/agents/scout/resume");
  await expect(decisions(page)).toContainText("If you approve");
  await button(page, "Approve").click();
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ priority: "urgent" });
});

test("a person's dispatch past a budget asks first", async ({ page, api, scout, expectedErrors }) => {
  expectedErrors.push(/status of 4.*\/fn\/run/);
  const { id } = await scout("POST", "/tickets/ACME-1/claim");
  await scout("POST", `/assignments/${String(id)}/usage`, { cost_cents: 120 });
  await scout("POST", `/assignments/${String(id)}/complete`, { status: "completed", summary: "Released" });
  await api("PUT", "/tickets/ACME-1/budget", { budget_cents: 100 });
  await open(page, "tickets/ACME-1");

  const question = page.getByRole("dialog");
  await button(page, "Dispatch").click();
  await chooseAgent(page, "scout");
  await button(question, "Dispatch now").click();
  await expect(question).toContainText(/\$1\.20.*\$1\.00|\$1\.00.*\$1\.20/);
  await inspect(page, "over budget");
  expect(await api("GET", "/assignments")).toHaveProperty("items.length", 1);

  await button(question, "Dispatch anyway").click();
  await expect.poll(() => api("GET", "/assignments")).toMatchObject({ items: [{ finished_at: null }, { status: "completed" }] });
});

test("two escalations are resolved one by one, and channel work that came back is given up", async ({ page, api, scout }) => {
  const channel = await api("POST", "/channels", { name: "releases" });
  const run = `/assignments/${String((await api("POST", "/assignments", { agent: "scout", channel_id: channel.id, description: "Tag it" })).id)}`;
  await scout("POST", `${run}/ack`);
  await scout("POST", `${run}/complete`, { status: "failed", summary: "No tag" });
  const { id } = await scout("POST", "/tickets/ACME-1/claim");
  for (const reason of ["Which version?", "Which key?"]) await scout("POST", `/assignments/${String(id)}/escalate`, { reason });
  await open(page, "inbox");
  await inspect(page, "decisions");

  await button(page, "Give up").click();
  await expect(decisions(page)).not.toContainText("Tag it");
  for (const reason of ["Which version?", "Which key?"]) {
    await button(decisions(page).locator(".inbox-item", { hasText: reason }), "Resolve").click();
    await expect(page.getByRole("main")).not.toContainText(reason);
  }
  await expect(decisions(page)).toBeHidden();
});

test("assigning a failed handoff again retries the handoff", async ({ page, api, scout }) => {
  const contract = { agent: "scout", task_id: "links", task: "Check the links", acceptance_criteria: ["None is broken"] };
  await api("POST", "/handoffs", { ...contract, deadline: "2h", priority: "high" });
  await scout("POST", "/handoffs/links/decline", { reason: "No network" });
  await open(page, "inbox");
  await inspect(page, "failed handoff");
  await pick(button(page, "Assign again"), "scout");
  await expect(decisions(page)).toBeHidden();
  await open(page, "tickets/ACME-2");
  await expect(region(page, "Handoff").getByRole("rowheader")).toHaveText(["None is broken"]);
  await expect(page.getByRole("list", { name: "Attempts" }).getByRole("listitem")).toHaveCount(2);
});

test("a collaborator in the role of assignee is told, and shows in rows and My tickets", async ({ page, api, server }) => {
  const member = server.createUser("Member", "member");
  await api("POST", "/tickets", { title: "Shared", assignee: "me" });
  await api("POST", "/tickets", { title: "Unassigned" });
  await api("POST", "/tickets", { title: "Apart" });
  for (const key of ["ACME-1", "ACME-2"]) {
    await open(page, `tickets/${key}`);
    await pick(button(page, "Add collaborator"), "Assignee", /Member/);
    await expect(rail(page)).toContainText("Member");
  }
  await expect(button(rail(page), "Assignee: Member")).toBeVisible();

  await page.goto("about:blank");
  await signIn(page, member);
  await open(page, "inbox");
  await expect(region(page, "Notices").locator(".inbox-heading")).toHaveText([/Unassigned/, /Shared/]);
  await page.getByRole("link", { name: "My tickets" }).click();
  await expect(page.locator(".row-title")).toHaveCount(2);
  await expect(row(page, "ACME-1").getByTitle("Also assigned to Member")).toBeVisible();
  await inspect(page, "shared assignment");
});
