import { readFile } from "node:fs/promises";
import { test } from "../support/agent.ts";
import { inspect } from "../support/inspection.ts";
import { button, expect, field, open, pick, rail, region } from "../support/visitor.ts";

test("work typed in a channel is acknowledged, updated, escalated and completed by a real agent", async ({ page, agent }) => {
  await open(page, "channels");
  await button(page, "New channel").click();
  await page.getByLabel("Name").fill("releases");
  await button(page, "Create channel").click();

  const composer = page.getByLabel("Message");
  await composer.pressSequentially("/as");
  await composer.press("Enter");
  await composer.pressSequentially("@bui");
  await composer.press("Tab");
  await composer.pressSequentially("Write the notes");
  await expect(composer).toHaveValue("/assign @builder Write the notes");
  await composer.press("Enter");

  const [activity, active] = [region(page, "Activity"), region(page, "Active assignments")];
  await expect(activity).toContainText("builder acknowledged its assignment");
  await expect(composer).toHaveValue("");
  await expect(active).toContainText("Accepted");
  const timeLeft = await active.getByRole("timer").innerText();
  await expect(active.getByRole("timer")).not.toHaveText(timeLeft);

  await agent.step("echo Reading the log >&2");
  await expect(active).toContainText(/Running.*Reading the log/);

  await agent.step("echo /escalate Which version is this >&2");
  await expect(active).toContainText("Which version is this");
  await page.getByRole("link", { name: "Assignments" }).click();
  await button(region(page, "Escalations"), "Resolve").click();
  await region(page, "Active").getByRole("link", { name: "#releases" }).click();

  await agent.step('echo Version 2 is out > "$BATON_ARTIFACTS/notes.txt"; echo The notes are written; exit');
  await expect(activity.getByRole("listitem").filter({ hasText: "The notes are written" })).toContainText("Result");
  await expect(active.getByRole("listitem")).toHaveCount(0);

  await activity.getByRole("link", { name: "Run log" }).first().click();
  await expect(region(page, "Result")).toContainText("The notes are written");
  await expect(rail(page)).toContainText(/Completed.*Cost\s*Not reported.*Started by Owner with \/assign/);
  const downloading = page.waitForEvent("download");
  await region(page, "Run log").getByRole("link", { name: "notes.txt" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("notes.txt");
  expect(await readFile(await download.path(), "utf8")).toBe("Version 2 is out\n");
});

test("a dispatched ticket moves, and its run can be extended and cancelled", async ({ page, api, agent }) => {
  await api("POST", "/tickets", { title: "Fix the build", assignee: agent.name });
  await open(page, "tickets/ACME-1");
  await expect(region(page, "Assignments")).toContainText("builder has not started");
  await button(page, "Start").click();
  await button(page, "Dispatch now").click();
  await expect(button(rail(page), "Status: In progress")).toBeVisible();

  const assignments = region(page, "Assignments");
  await pick(button(assignments, "Extend"), "1 hour");
  await expect(assignments.getByRole("timer")).toHaveText(/1h \d\dm left/);

  await button(assignments, "Cancel").click();
  await page.getByLabel("Reason").fill("Fixed by hand");
  await button(page, "Cancel assignment").click();
  await expect(assignments).toContainText(/Cancelled.*Fixed by hand/);
});

test("a mentioned runner asks, is answered, is sent back and is approved, though the server is killed", async ({ page, api, agent, server, expectedErrors }) => {
  expectedErrors.push(/ERR_/);
  await api("POST", "/tickets", { title: "Write the notes" });
  await expect.poll(() => api("GET", `/agents/${agent.name}`)).toMatchObject({ online: true });
  await api("POST", "/tickets/ACME-1/comments", { content: `@${agent.name} please take this` });
  await open(page, "tickets/ACME-1");
  const [assignments, review] = [region(page, "Assignments"), region(page, "Review")];

  await agent.step("echo /escalate Which version is this >&2; echo I need to know; exit");
  await expect(button(rail(page), "Status: Blocked")).toBeVisible();
  await button(assignments, "Answer").click();
  await field(page.getByRole("dialog"), "Answer").fill("Version 2");
  await button(page, "Send answer").click();
  await expect(assignments).toContainText(/Answer from Owner\s*Delivered\s*Version 2/);

  await api("POST", "/tickets/ACME-1/comments", { content: `@${agent.name} and thank the testers` });
  await expect(assignments).toContainText(/Follow-up from Owner\s*Waiting/);
  await inspect(page, "a ticket with follow-ups");
  await server.stop("SIGKILL");
  await agent.step("grep -o 'Version 2' <&3; exit");
  await server.start();
  await agent.step("grep -o 'thank the testers' <&3 | head -1; exit");
  await expect(review).toContainText(/Result from builder\s*thank the testers/, { timeout: 30_000 });
  await inspect(page, "a ticket in review");

  await button(review, "Request changes").click();
  await page.getByLabel("Reason").fill("Name them all");
  await button(page, "Send back").click();
  await expect(review).toBeHidden();
  await agent.step("grep -o 'Name them all' <&3; exit");
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await expect(region(page, "Decisions")).toContainText(/Ready for review.*Name them all/);
  await inspect(page, "a review in the inbox");
  await button(page, "Approve").click();
  await expect(region(page, "Decisions")).toBeHidden();
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "done" });
});

test("the composer completes a ticket's key, and keeps a command that is refused", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Retry payments" });
  await open(page, "tickets/ACME-1");
  const composer = field(page, "Comment");
  await composer.pressSequentially("/assign 🙂 #retry");
  await expect(page.getByRole("option", { name: "Retry payments" })).toBeVisible();
  await composer.press("Enter");

  expectedErrors.push(/422/);
  await composer.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("Usage: /assign @agent description");
  await expect(composer).toHaveValue("/assign 🙂 ACME-1 ");
});

test("the inbox counts what waits, and empties as each item is settled", async ({ page, api, agent, server }) => {
  const channel = await api("POST", "/channels", { name: "releases" });
  await api("POST", "/assignments", { agent: agent.name, channel_id: channel.id, description: "Tag the release" });
  await open(page, "inbox");
  await agent.step("exit 1");
  await expect(page.getByRole("link", { name: "Inbox" })).toHaveText(/Inbox\s*1/);

  await expect(region(page, "Decisions")).toContainText(/Tag the release.*Work came back/);
  await pick(button(page, "Assign again"), agent.name);
  await expect(page.getByText("All caught up")).toBeVisible();

  await server.rest(server.createUser("Member", "member"), "POST", "/channels/releases/messages", { content: "@Owner hello" });
  await expect(region(page, "Notices")).toContainText("@Owner hello");
  await button(page, "Mark read").click();
  await expect(page.getByRole("link", { name: "Inbox" })).toHaveText("Inbox");
  await button(page, "Dismiss").click();
  await expect(page.getByText("All caught up")).toBeVisible();
});

test("a run log shows usage and earlier attempts, and a late result can be accepted there", async ({ page, api, owner, server }) => {
  const second = { ...owner, token: (await api("POST", "/agents", { name: "second" })).token as string };
  const first = { ...owner, token: (await api("POST", "/agents", { name: "first", fallback_agent: "second" })).token as string };
  await api("POST", "/tickets", { title: "Fix the build" });
  const failed = (await api("POST", "/assignments", { agent: "first", ticket: "ACME-1" })).id as string;
  await server.rest(first, "POST", `/assignments/${failed}/ack`);
  await server.rest(first, "POST", `/assignments/${failed}/complete`, { status: "failed", summary: "No access" });

  const [{ id }] = (await api("GET", "/assignments?agent=second")).items as [{ id: string }];
  await server.rest(second, "POST", `/assignments/${id}/ack`);
  await server.rest(second, "POST", `/assignments/${id}/usage`, { cost_cents: 105 });
  await api("POST", `/assignments/${id}/cancel`, {});
  const late = server.rest(second, "POST", `/assignments/${id}/complete`, { status: "completed", summary: "Fixed" });
  await expect(late).rejects.toThrow("assignment_finished");

  await open(page, `assignments/${id}`);
  await expect(rail(page)).toContainText(/Cost\s*\$1\.05\s*Tokens\s*Not reported/);
  await expect(region(page, "Run log")).toContainText("now comes to $1.05");
  await expect(region(page, "Earlier attempts")).toContainText(/first.*Failed.*No access/);
  await button(page, "Accept result").click();
  await expect(region(page, "Late result")).toContainText(/Accepted by Owner.*Fixed/);
});

test("every assignment can be reached, however many are active", async ({ page, api }) => {
  await api("POST", "/agents", { name: "scout" });
  const { id } = await api("POST", "/channels", { name: "releases" });
  for (let task = 1; task <= 51; task++) {
    await api("POST", "/assignments", { agent: "scout", channel_id: id, description: `Task ${String(task)}` });
  }
  await open(page, "assignments");
  const active = region(page, "Active");
  await expect(active.getByRole("heading")).toContainText("50+");
  await active.getByRole("link", { name: "Show older" }).click();
  await expect(active.locator(".run-title")).toHaveText(["Task 1"]);
  await page.getByRole("link", { name: "All assignments" }).click();
  await expect(active.getByRole("listitem")).toHaveCount(50);
});
