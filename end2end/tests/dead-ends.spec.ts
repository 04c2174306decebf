// No page is a dead end, says what is not so, or offers what it then refuses.

import { randomUUID } from "node:crypto";
import type { Locator, Page } from "@playwright/test";
import { asking, report } from "../support/coder.ts";
import { photograph } from "../support/inspection.ts";
import { test as base, button, choose, expect, field, hydrated, open, pick, press, rail, region, reload, row, signIn, toasts } from "../support/visitor.ts";

type Call = (method: string, route: string, body?: object) => Promise<Record<string, unknown>>;

/** Makes an agent, and calls REST as it. */
const test = base.extend<{ hire: (name: string) => Promise<Call> }>({
  hire: async ({ api, server, owner }, use) => {
    await use(async (name) => {
      const agent = { ...owner, token: (await api("POST", "/agents", { name })).token as string };
      return async (method, route, body) => (await server.rest(agent, method, route, body)) as Record<string, unknown>;
    });
  },
});

const link = (within: Page | Locator, name: string): Locator => within.getByRole("link", { name, exact: true });
const main = (page: Page): Locator => page.getByRole("main");
const dialog = (page: Page): Locator => page.getByRole("dialog");
const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Workspace" });

/** What only a program should read: backticks, names with underscores, a command's options, cents and ids. */
const JARGON = /`|\b[a-z]+_[a-z]+\b|\(--[a-z]|in cents|[\da-f]{8}-[\da-f]{4}-/;

test("a project outlasts its renaming, takes tickets when archived, and takes its views along when deleted", async ({ page, api, expectedErrors }) => {
  const { id } = await api("POST", "/projects", { name: "Launch" });
  await api("POST", "/tickets", { title: "Plan it", project: "Launch" });
  const view = await api("POST", "/views", { name: "Launch work", shared: true, query: "project=Launch" });
  await open(page, "projects/Launch");
  await button(page, "Edit").click();
  await page.getByLabel("Name").fill("Lift-off");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Lift-off" })).toBeVisible();
  await expect(row(page, "ACME-1")).toBeVisible();
  await reload(page);

  await button(page, "Archive").click();
  await expect(region(page, "Project")).toContainText("Archived");
  await link(page, "New ticket").click();
  await page.getByLabel("Title").fill("Afterthought");
  await button(page, "Create ticket").click();
  await expect(button(rail(page), "Project: Lift-off")).toBeVisible();

  await open(page, "projects/Lift-off");
  await expect(link(sidebar(page), "Launch work")).toBeVisible();
  await button(page, /^Delete/).click();
  await expect(dialog(page)).toContainText("saved views");
  await button(dialog(page), "Delete").click();
  await expect(link(sidebar(page), "Launch work")).toBeHidden();
  expectedErrors.push(/404/);
  for (const bookmark of [`projects/${String(id)}`, `tickets?project=${String(id)}&view=${String(view.id)}`]) {
    await open(page, bookmark);
    await expect(main(page)).toContainText("has been deleted");
    expect.soft(await main(page).innerText(), bookmark).not.toMatch(JARGON);
  }
  await photograph(page, "deleted project");
});

test("the trash says what went with a ticket, and no ticket leaves its parent without a word", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Epic" });
  for (const title of ["Early", "Late", "Later"]) await api("POST", "/tickets", { title, parent: "ACME-1" });
  await api("POST", "/tickets", { title: "Rival" });
  for (const key of ["ACME-2", "ACME-1"]) await api("DELETE", `/tickets/${key}`);

  await open(page, "tickets/ACME-3");
  await expect(main(page)).toContainText("It went there with ACME-1, and comes back with it.");
  await expect(button(page, "Restore")).toBeHidden();
  await expect(main(page)).not.toContainText("Ready to start");
  await photograph(page, "trashed child");
  await link(main(page).getByRole("status"), "ACME-1").click();
  await expect(main(page)).toContainText("Restoring it also brings back 2 sub-tickets.");

  expectedErrors.push(/status of 4.*\/fn\/run/);
  await link(page, "Trash").first().click();
  await button(page, "Restore ACME-2").click();
  await expect(toasts(page)).toContainText("ACME-2 belongs under ACME-1, which is in the trash too.");
  await button(page, "Restore ACME-1").dblclick();
  await expect(toasts(page).filter({ hasText: "Restored ACME-1 and its 2 sub-tickets." })).toBeVisible();
  await button(page, "Restore ACME-2").click();
  await expect(page.getByText("The trash is empty")).toBeVisible();
  await expect(toasts(page).filter({ hasText: /-1 sub-tickets/ })).toHaveCount(0);
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject({ parent: "ACME-1" });

  await open(page, "tickets/ACME-5");
  await pick(button(page, "Add relation"), "Parent of");
  await choose(page, "Early");
  await expect(toasts(page)).toContainText("ACME-2 has left ACME-1.");
});

test("those who have left are marked and kept, nobody is invited twice, and a role is not given up by one pick", async ({ page, api, server, expectedErrors }) => {
  const [gone, admin] = [server.createUser("Gone", "member"), server.createUser("Admin", "admin")];
  const project = await api("POST", "/projects", { name: "Launch", lead: gone.id });
  await api("POST", "/tickets", { title: "Left behind", assignee: gone.id });
  await api("POST", "/tickets", { title: "Nobody's" });
  await api("DELETE", `/members/${gone.id}`);
  await signIn(page, admin);

  await open(page, "tickets");
  await page.getByLabel("Assignee", { exact: true }).selectOption("Gone (removed)");
  await expect(page.locator(".row-title")).toHaveText(["Left behind"]);
  await link(page, "Left behind").click();
  await expect(button(rail(page), "Assignee: Gone (removed)")).toBeVisible();
  await photograph(page, "removed assignee");
  await open(page, `projects/${String(project.id)}`);
  await button(page, "Edit").click();
  await page.getByLabel("Name").fill("Lift-off");
  await button(page, "Save").click();
  await expect(region(page, "Project")).toContainText(/Lift-off.*Gone \(removed\)/s);

  expectedErrors.push(/409/);
  await open(page, "settings/members");
  const form = page.getByRole("form", { name: "Invite someone" });
  await form.getByLabel("Email").fill("owner@example.com");
  await button(form, "Create invitation").click();
  await expect(form.getByRole("alert")).toContainText("Owner is a member already.");
  await form.getByLabel("Email").fill("new@example.com");
  await button(form, "Create invitation").click();
  await expect(page.getByLabel("Invitation link")).toBeVisible();
  await button(page, /^Revoke/).click();
  await expect(page.getByLabel("Invitation link")).toBeHidden();

  await pick(button(page, "Role of Admin: Admin"), "Viewer");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["Stay Admin", "Change my role to Viewer"]);
  await photograph(page, "own role");
  await press(page, "Enter");
  await pick(button(page, "Role of Admin: Admin"), "Member", "Change my role to Member");
  await expect(form).toBeHidden();
});

test("leaving a workspace leads to a new one, which needs no slug and starts with the first steps", async ({ page, server, expectedErrors }) => {
  // The page may read the workspace once more as it goes.
  expectedErrors.push(/status of 40[14]/);
  server.createUser("Owner");
  await signIn(page, server.createUser("Member", "member"));
  await open(page, "tickets");
  await expect(main(page)).toContainText("No tickets yet");
  await expect(main(page)).not.toContainText("Invite your team");
  await open(page, "settings/members");
  await button(page, /^Leave/).click();
  await button(dialog(page), "Leave").click();
  await expect(page.getByRole("heading", { name: "New workspace" })).toBeVisible();
  await hydrated(page);
  await expect(button(page, "Sign out")).toBeVisible();
  await photograph(page, "no workspace");

  await page.getByLabel("Workspace name").fill("株式会社");
  await button(page, "Create workspace").click();
  await expect(page.getByTitle("Switch workspace")).toContainText("株式会社");
  await hydrated(page);
  const steps = page.getByRole("list", { name: "First steps" }).getByRole("link");
  await expect(steps).toHaveText([/Invite/, /Import/, /Plan/, /Connect an agent/, /Review/]);
  await photograph(page, "first steps");
  for (const [index, there] of ["Create invitation", "File", "New project", "How to set it up", "All caught up"].entries()) {
    await steps.nth(index).click();
    await expect(main(page)).toContainText(there);
    await page.goBack();
  }

  await open(page, "tickets");
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
  await photograph(page, "left workspace");
  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/\/login/);
});

test("a handoff is only ever extended, has one Cancel, and shows a rejected attempt as such", async ({ page, api, hire, expectedErrors }) => {
  const scout = await hire("scout");
  await api("POST", "/handoffs", { agent: "scout", task_id: "links", task: "Check the links", acceptance_criteria: ["None is broken"], deadline: "4h", priority: "high" });
  await scout("POST", "/handoffs/links/ack");
  await open(page, "tickets/ACME-1");
  await expect(button(main(page), /^Cancel/)).toHaveCount(1);

  expectedErrors.push(/status of 4.*\/fn\/run/);
  const handoff = region(page, "Handoff");
  await button(handoff, "Extend").click();
  await expect(dialog(page)).toContainText(/It is due .*\d\d:\d\d/);
  await dialog(page).getByLabel("Deadline").fill("1h");
  await button(page, "Set deadline").click();
  await expect(dialog(page).getByRole("alert")).toContainText("shorten");
  await photograph(page, "extend");
  await press(page, "Escape");

  await scout("POST", "/handoffs/links/receipt", { result: "All fine" });
  await button(handoff, "Reject").click();
  await dialog(page).getByLabel("Reason").fill("Two are broken");
  await button(page, "Reject receipt").click();
  const attempts = handoff.getByRole("list", { name: "Attempts" }).getByRole("listitem");
  await expect(attempts).toHaveText([/Rejected/, /Dispatched/]);
  await expect(main(page).locator(".badge", { hasText: "Completed" })).toHaveCount(0);

  await api("PATCH", "/agents/scout", { name: "ranger" });
  await expect(attempts).toHaveText([/ranger/, /ranger/]);
  await expect(handoff).toContainText("Owner to ranger");
  await photograph(page, "rejected attempt");
  await link(sidebar(page), "Assignments").click();
  await expect(main(page).locator(".run").first()).toContainText("ranger");
});

test("a chain outlasts a second dispatch, and an approval names its tickets and shows what is reworded", async ({ page, api, hire }) => {
  const [lead, coder] = [await hire("lead"), await hire("coder")];
  const lines = Array.from({ length: 40 }, (_, index) => `Step ${String(index)} of the release.`).join("\n");
  await api("POST", "/tickets", { title: "Release", description: lines });
  await api("POST", "/tickets", { title: "Sign the build" });
  const first = await lead("POST", "/tickets/ACME-1/claim");
  await lead("POST", "/delegations", { agent: "coder", title: "Tag it", parent: "ACME-1" });
  await lead("POST", `/assignments/${String(first.id)}/complete`, { status: "completed", summary: "Delegated" });
  await api("POST", "/assignments", { agent: "lead", ticket: "ACME-1" });
  await open(page, "tickets/ACME-1");
  await expect(region(page, "Delegation chain").getByRole("link")).toHaveText([/lead/, /coder/]);

  await api("PATCH", "/agents/coder", { autonomy: "act_with_approval", budget_cents: 2500 });
  const { version } = await api("GET", "/tickets/ACME-1");
  await coder("PATCH", "/tickets/ACME-1", { description: lines.replace("Step 20 of", "Skip step 20 of"), expected_version: version });
  await coder("POST", "/tickets/ACME-1/links", { type: "blockedBy", target: "ACME-2" });
  await open(page, "inbox");
  const previews = region(page, "Decisions").locator(".preview");
  await expect(previews.filter({ hasText: "ACME-2" })).toContainText(/(?=.*Release)(?=.*Sign the build)/s);
  expect.soft(await previews.locator("dt").allTextContents(), "values that the sentences leave out").toEqual(["description"]);
  const rewording = previews.filter({ hasText: "Skip" });
  await expect(rewording.locator("ins")).toContainText(["Skip"]);
  await expect(rewording.getByText("Step 39")).toBeHidden();
  await photograph(page, "approvals");

  await open(page, "audit");
  await expect(main(page)).toContainText("$25.00");
  expect(await main(page).innerText()).not.toMatch(JARGON);
});

test("a channel is renamed and archived, a typed role is kept, and a webhook shows its secret and its events", async ({ page, api, hire }) => {
  await api("POST", "/channels", { name: "releases" });
  await open(page, "channels/releases");
  await button(page, "Rename").click();
  await field(page, "Name").fill("launches");
  await button(page, "Rename channel").click();
  await expect(page.getByRole("heading", { name: "#launches" })).toBeVisible();
  await reload(page);
  await button(page, "Archive").click();
  await expect(main(page)).toContainText("This channel is archived.");
  await expect(page.getByLabel("Message")).toBeHidden();
  await photograph(page, "archived channel");
  await link(sidebar(page), "Channels").click();
  await expect(main(page)).toContainText("No channels yet");
  await link(page, "Archived").click();
  await photograph(page, "archived channels");
  await main(page).getByRole("link", { name: /launches/ }).click();
  await button(page, "Reopen").click();
  await expect(page.getByLabel("Message")).toBeVisible();

  for (const name of ["lead", "coder"]) await hire(name);
  await open(page, "automation/teams");
  await button(page, "New team").click();
  await page.getByLabel("Name", { exact: true }).fill("Crew");
  await page.getByLabel("Leader").selectOption("lead");
  await page.getByLabel("Role of coder").fill("Write it");
  await button(page, "Save team").click();
  await expect(page.getByRole("listitem", { name: "Crew" })).toContainText(/coder.*Write it/);

  // The server refuses to call an address on this machine, and lists the delivery all the same.
  for (const name of "ABCDEFGH") await api("POST", "/webhooks", { name, url: "http://127.0.0.1:1/", kinds: name === "H" ? ["TicketCreated"] : [] });
  await api("POST", "/tickets", { title: "Announce it" });
  await open(page, "automation/webhooks");
  const last = page.getByRole("listitem", { name: "H", exact: true });
  await button(last, /^Replace secret/).click();
  await button(dialog(page), "Replace secret").click();
  await expect(page.getByLabel("Signing secret")).toBeInViewport();
  await expect(page.locator(".secret")).toContainText("Signing secret of H.");
  await photograph(page, "replaced secret");
  const other = page.getByRole("listitem", { name: "G", exact: true });
  await button(other, /^Replace secret/).click();
  await button(dialog(page), "Replace secret").click();
  await expect(page.locator(".secret")).toContainText("Signing secret of G.");
  await button(other, /^Delete/).click();
  await button(dialog(page), "Delete").click();
  await expect(page.locator(".secret")).toHaveCount(0);
  await link(last, "Deliveries").click();
  await expect(region(page, "Deliveries")).toContainText(/Owner created ACME-1/);
  await photograph(page, "deliveries");
});

test("nobody is offered what would be refused, and a refusal is in plain words", async ({ page, api, server, hire, expectedErrors }) => {
  const [member, demoted, scout] = [server.createUser("Member", "member"), server.createUser("Demoted", "admin"), await hire("scout")];
  const { id } = (await server.rest(demoted, "POST", "/pipelines", { name: "Gate", trigger: "TicketAssigned", steps: [{ type: "approval", text: "Go on?" }] })) as { id: string };
  await server.rest(demoted, "POST", "/tickets", { title: "Release", assignee: "me" });
  await api("POST", "/channels", { name: "releases" });
  const work = (await server.rest(demoted, "POST", "/assignments", { agent: "scout", ticket: "ACME-1" })) as { id: string };
  await scout("POST", `/assignments/${work.id}/ack`);
  await scout("POST", `/assignments/${work.id}/escalate`, { reason: "Which version?" });
  await expect.poll(() => server.all(demoted, "/inbox")).toHaveLength(2);
  const run = `automation/runs/${String((await server.all(demoted, "/pipeline-runs"))[0]?.id)}`;
  const offered = main(page).locator("button, input, select, textarea").filter({ visible: true }).and(page.locator(":enabled"));

  expectedErrors.push(/status of 4/);
  await open(page, "settings/import");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("Title,Due\nDoor,01/02/2030") });
  await expect(page.getByRole("alert")).toContainText("day-first");
  await expect.soft(page.getByRole("alert")).not.toContainText(JARGON);

  await signIn(page, member);
  for (const route of [run, `automation/pipelines/${id}`, "agents/policy"]) {
    await open(page, route);
    expect.soft(await offered.allTextContents(), `a member on ${route}`).toEqual([]);
  }

  await signIn(page, demoted);
  await open(page, "inbox");
  await expect(button(page, "Approve")).toBeVisible();
  await Promise.all([page.waitForEvent("load"), api("PATCH", `/members/${demoted.id}`, { role: "viewer" })]);
  await hydrated(page);
  await expect(button(page, /^(Approve|Answer|Resolve)$/)).toHaveCount(0);
  for (const route of [run, "automation/pipelines/new", "channels/releases", `assignments/${work.id}`]) {
    await open(page, route);
    expect.soft(await offered.allTextContents(), `a viewer on ${route}`).toEqual([]);
  }
});

test("an agent's questions are answered only by those whom it takes work from", async ({ page, api, server, owner }) => {
  const [member, token] = [server.createUser("Member", "member"), (await api("POST", "/agents", { name: "scout" })).token as string];
  await api("PATCH", "/agents/scout", { takes_work_from: ["me"] });
  await api("POST", "/tickets", { title: "Release" });
  const id = String((await api("POST", "/assignments", { agent: "scout", ticket: "ACME-1" })).id);
  await report(server.url, token, id, { assignment_ack: {}, ...asking("make release", randomUUID()) });
  await server.rest({ ...owner, token }, "POST", `/assignments/${id}/escalate`, { reason: "Which version?" });

  for (const [visitor, answers] of [[owner, ["Allow once", "Answer", "Resolve"]], [member, ["Resolve"]]] as const) {
    await signIn(page, visitor);
    for (const route of ["tickets/ACME-1", "assignments", `assignments/${id}`]) {
      await open(page, route);
      await expect(page.locator(".permission")).toContainText("make release");
      expect((await button(page, /^(Allow once|Answer|Resolve)$/).allInnerTexts()).sort(), route).toEqual(answers);
    }
  }
});

test("the board shows Done and folds its columns, the Agents page has tabs, and the time zone is in Settings", async ({ page, api, hire }) => {
  for (const status of ["backlog", "open", "inProgress", "inReview", "done"]) await api("POST", "/tickets", { title: "A title that takes up two lines of a card", status, estimate: 13 });
  await page.setViewportSize({ width: 1400, height: 800 });
  await open(page, "tickets?layout=board");
  await expect.soft(row(page, "ACME-5")).toBeInViewport({ ratio: 1 });
  await photograph(page, "board");
  expect(await region(page, "In progress").getByRole("heading").getByRole("button").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  const fold = region(page, "Backlog").getByRole("heading").getByRole("button");
  await fold.click();
  await expect(row(page, "ACME-1")).toBeHidden();
  await reload(page);
  await expect(fold).toHaveAttribute("aria-expanded", "false");
  await expect(row(page, "ACME-1")).toBeHidden();
  expect((await region(page, "Backlog").boundingBox())?.width).toBeLessThan(80);
  await photograph(page, "folded board");
  await fold.click();
  await expect(row(page, "ACME-1")).toBeVisible();

  await hire("scout");
  await open(page, "agents");
  await expect(button(page, /^Create.*agent|^Add agent/)).toBeInViewport();
  await photograph(page, "agents");
  const tabs = main(page).getByRole("navigation", { name: "Agents" });
  await link(tabs, "Protocol").click();
  await expect(region(page, "Handoff protocol")).toBeVisible();
  await photograph(page, "protocol");
  await link(tabs, "Policy").click();
  await expect(page.getByLabel("Runs a day with no reported cost")).toBeVisible();
  await expect(main(page)).not.toContainText("Time zone");
  await photograph(page, "policy");

  await link(sidebar(page), "Settings").click();
  const zone = page.getByRole("form", { name: "Time zone" }).getByRole("textbox");
  await zone.fill("Asia/Tokyo");
  await button(page, "Change time zone").click();
  await expect(toasts(page)).toContainText("The time zone is changed.");
  await reload(page);
  await expect(zone).toHaveValue("Asia/Tokyo");
  await photograph(page, "time zone");
});
