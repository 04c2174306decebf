// Z and a toast's Undo, which ask the server to reverse what the change did.

import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Server } from "../support/server.ts";
import { button, choose, expect, field, open, pick, press, rail, region, row, signIn, test, toasts } from "../support/visitor.ts";

function importTicket(server: Server, ticket: object): void {
  const file = path.join(server.data, "tickets.jsonl");
  writeFileSync(file, JSON.stringify({ id: "OLD-1", title: "Imported", ...ticket }));
  server.command(["import", file, "--workspace", "acme"]);
}

test("undoing an assignment brings back an imported assignee's name", async ({ page, api, server }) => {
  importTicket(server, { assignee: "Grace Hopper" });
  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Assignee/), /Owner/);
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ assignee: { name: "Owner" } });
  await press(page, "z");
  await expect(toasts(page)).toHaveText("Restored the assignee of ACME-1.");
  await expect(rail(page)).toContainText("Grace Hopper");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ assignee: null, external_assignee: "Grace Hopper" });
});

test("undoing a move out of Done keeps the time at which it was finished", async ({ page, api }) => {
  const { finished_at } = await api("POST", "/tickets", { title: "Finished", status: "done" });
  expect(finished_at).not.toBeNull();
  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Status/), "Open");
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ finished_at: null });
  await press(page, "z");
  await expect(toasts(page)).toHaveText("Restored the status of ACME-1.");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "done", finished_at });
});

test("Z twice takes back a label and keeps a colleague's priority", async ({ page, api, server }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Priority/), "Urgent");
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ priority: "urgent" });
  await server.rest(server.createUser("Member", "member"), "PATCH", "/tickets/ACME-1", { priority: "low" });
  await expect(button(rail(page), "Priority: Low")).toBeVisible();
  await press(page, "l");
  await choose(page, "bug");
  await press(page, "Escape", "z", "z");
  await expect(toasts(page)).toHaveText(["Restored the labels of ACME-1.", "ACME-1 keeps its priority. Member has changed it since."]);
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ priority: "low", labels: [] });
});

test("undoing a link that was there already leaves it", async ({ page, api }) => {
  for (const title of ["Launch", "Design"]) await api("POST", "/tickets", { title });
  await api("POST", "/tickets/ACME-1/links", { type: "blockedBy", target: "ACME-2" });
  await open(page, "tickets/ACME-1");
  await press(page, "r");
  await choose(page, "blocked by");
  await choose(page, "Design");
  await button(page, "Undo").click();
  await expect(toasts(page)).toContainText("nothing to undo");
  expect(await api("GET", "/tickets/ACME-1/readiness")).toMatchObject({ ready: false });
  await expect(rail(page).getByRole("list", { name: "Blocked by" })).toContainText("Design");
});

test("Z takes back a relation added with +, and Ctrl+Z a title, and neither an older change", async ({ page, api }) => {
  for (const title of ["Launch", "Design"]) await api("POST", "/tickets", { title });
  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Priority/), "Urgent");
  await pick(button(page, "Add relation"), "Related to", "Design");
  await expect(rail(page).getByRole("list", { name: "Related to" })).toBeVisible();
  await press(page, "z");
  await expect(toasts(page)).toHaveText("Removed the relation.");
  await expect(rail(page)).not.toContainText("Design");

  await button(page, "Edit title").click();
  await field(page, "Title").fill("Relaunch");
  await press(page, "Enter");
  await expect(button(page, "Edit title")).toBeFocused();
  await press(page, "Control+z");
  await expect(toasts(page)).toHaveText("Restored the title of ACME-1.");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Launch");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ title: "Launch", priority: "urgent" });
});

test("an undone assignment leaves the Inbox", async ({ page, api, server, browser, baseURL }) => {
  await api("POST", "/tickets", { title: "Chore" });
  const other = await (await browser.newContext({ baseURL })).newPage();
  await signIn(other, server.createUser("Member", "member"));
  await open(other, "inbox");
  await open(page, "tickets");
  await pick(button(row(page, "ACME-1"), /^Assignee/), /Member/);
  await expect(region(other, "Notices")).toContainText("Chore");
  await press(page, "z");
  await expect(other.getByText("All caught up")).toBeVisible();
  await expect(other.getByRole("link", { name: "Inbox" })).toHaveText("Inbox");
  await other.context().close();
});

test("a revoked agent can be chosen in Audit and in Undo", async ({ page, api, server, owner }) => {
  const rogue = { ...owner, token: (await api("POST", "/agents", { name: "rogue" })).token as string };
  await api("POST", "/tickets", { title: "Bystander" });
  await server.rest(rogue, "PATCH", "/tickets/ACME-1", { priority: "urgent" });
  await api("DELETE", "/agents/rogue");

  await open(page, "audit");
  await page.getByLabel("Actor").selectOption("rogue (removed)");
  await expect(page.getByRole("list", { name: "Events" }).getByRole("listitem")).toHaveText([/rogue changed the priority/]);

  await open(page, "automation/undo");
  await page.getByLabel("Agent").selectOption("rogue (removed)");
  await page.getByLabel("From").fill("2020-01-01T00:00");
  await button(page, "Undo these changes").click();
  await expect(region(page, "Undo").getByRole("status")).toContainText("1 ticket restored");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ priority: "none" });
});

test("a run's undo that would do more than its preview is shown again", async ({ page, api, server, owner, expectedErrors }) => {
  const rogue = { ...owner, token: (await api("POST", "/agents", { name: "rogue" })).token as string };
  for (const title of ["Claimed", "Bystander"]) await api("POST", "/tickets", { title });
  const { id } = (await server.rest(rogue, "POST", "/tickets/ACME-1/claim")) as { id: string };
  await open(page, `automation/undo?assignment=${id}`);
  await expect(page.getByRole("list", { name: "Runs" })).toContainText("Cancel the run of rogue");
  await server.rest(rogue, "PATCH", "/tickets/ACME-2", { priority: "urgent" });

  expectedErrors.push(/409/);
  await button(page, "Undo these changes").click();
  await expect(page.getByRole("list", { name: "Tickets" })).toContainText("Bystander");
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject({ priority: "urgent" });
  await button(page, "Undo these changes").click();
  await expect.poll(() => api("GET", "/tickets/ACME-2")).toMatchObject({ priority: "none" });
});
