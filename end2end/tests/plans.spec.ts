// Work that moves on by itself: a plan, and a dispatch that waits until its ticket is ready.

import { once } from "node:events";
import { inspect } from "../support/inspection.ts";
import { Mailbox, linkIn } from "../support/mailbox.ts";
import { button, expect, hydrated, open, region, test } from "../support/visitor.ts";

/** Asks when its ticket is about colours, until it has the answer. Its result names the results that it was given. */
const SCRIPT = `
prompt=$(cat)
case $prompt in *"Make it teal"*) ;; *"Choose the colours"*) [ "$0" = painter ] && echo "/escalate Which colour?" >&2 ;; esac
echo "Result of $0$(echo "$prompt" | grep -o -e 'Make it teal' -e 'Add a footer' | sort -u | sed 's/^/, with /' | tr -d '\\n')"`;

const STEPS = [
  { title: "Draw the layout", assignee: "builder", blockers: [] },
  { title: "Choose the colours", assignee: "painter", blockers: ["ACME-2"] },
  { title: "Write the text", assignee: "builder", blockers: ["ACME-2"] },
  { title: "Build the page", assignee: "builder", blockers: ["ACME-3", "ACME-4"] },
  { title: "Publish it", assignee: "builder", blockers: ["ACME-5"] },
];

test("a plan of five tickets is run by real runners to its end, though the server is killed", async ({ page, api, owner, server, expectedErrors }) => {
  test.setTimeout(180_000);
  expectedErrors.push(/ERR_/);
  const mailbox = await Mailbox.open();
  Object.assign(server.settings, mailbox.settings);
  await server.stop();
  await server.start();
  const runners = [];
  try {
    for (const name of ["builder", "painter"]) {
      const token = (await api("POST", "/agents", { name })).token as string;
      runners.push(server.spawn(["agent", "run", "--url", server.url, "--token", token, "--", "sh", "-c", SCRIPT, name]));
    }
    await api("POST", "/tickets", { title: "A new front page" });
    for (const { blockers, ...step } of STEPS) {
      const { key } = await api("POST", "/tickets", { ...step, parent: "ACME-1" });
      for (const target of blockers) await api("POST", `/tickets/${String(key)}/links`, { type: "blockedBy", target });
    }

    await open(page, "tickets/ACME-1");
    await page.getByRole("link", { name: "Run plan" }).click();
    await expect(page.getByRole("list", { name: "Tickets to run" }).getByRole("listitem")).toHaveCount(5);
    await inspect(page, "plan preview");
    await button(page, "Run plan").click();
    const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");
    await expect(steps).toHaveText([/waits for review/, /waits for ACME-2/, /waits for ACME-2/, /waits for ACME-3, ACME-4/, /waits for ACME-5/]);
    await expect(page.locator(".picture-drawing")).toContainText("waiting");
    await inspect(page, "plan");

    // Its starter has left, and is called back.
    await page.goto(linkIn(await mailbox.letter(owner.email), "/inbox"));
    await hydrated(page);
    const decision = (key: string, kind = "Ready for review") => region(page, "Decisions").locator(".inbox-item", { hasText: key }).filter({ hasText: kind });
    await button(decision("ACME-2"), "Approve").click();
    await expect(decision("ACME-3", "Escalation")).toContainText("Which colour?");
    await expect(decision("ACME-4")).toBeVisible();
    await inspect(page, "inbox of a plan");
    await button(decision("ACME-3", "Escalation"), "Answer").click();
    await page.getByRole("dialog").getByRole("textbox").fill("Make it teal");
    await button(page, "Send answer").click();
    await expect(page.getByRole("dialog")).toBeHidden();

    await server.stop("SIGKILL");
    await server.start();
    await open(page, "inbox");
    await expect(decision("ACME-3")).toContainText("Result of painter, with Make it teal", { timeout: 60_000 });
    await button(decision("ACME-4"), "Request changes").click();
    await page.getByRole("dialog").getByRole("textbox").fill("Add a footer");
    await button(page, "Send back").click();
    await expect(decision("ACME-4")).toContainText("with Add a footer", { timeout: 60_000 });
    for (const key of ["ACME-3", "ACME-4", "ACME-5", "ACME-6"]) {
      if (key === "ACME-5") await expect(decision(key), "it had its blockers' results").toContainText("with Add a footer, with Make it teal");
      await button(decision(key), "Approve").click();
      await expect(decision(key)).toBeHidden();
    }

    await region(page, "Notices").getByRole("link", { name: /Outcome: A new front page/ }).click();
    await expect(region(page, "Plan")).toContainText(/Finished.*5 of 5 tickets are done/s);
    expect((await server.all(owner, "/tickets?parent=ACME-1")).map(({ status }) => status)).toEqual(Array(5).fill("done"));
    expect(await server.all(owner, "/assignments")).toHaveLength(7);
  } finally {
    await Promise.all(runners.filter((runner) => runner.kill()).map((runner) => once(runner, "exit")));
    await mailbox.close();
  }
});

test("the one dialog shows how agents stand, waits by default, and asks before it starts a blocked ticket", async ({ page, api }) => {
  for (const name of ["scout", "ranger"]) await api("POST", "/agents", { name });
  await api("POST", "/agents/ranger/pause");
  for (const title of ["Blocker", "Blocked"]) await api("POST", "/tickets", { title });
  await api("POST", "/tickets/ACME-2/links", { type: "blockedBy", target: "ACME-1" });
  await open(page, "tickets/ACME-2");
  await button(page, "Dispatch").click();
  const [dialog, work] = [page.getByRole("dialog"), region(page, "Assignments")];
  await expect(dialog.getByLabel("Agent").last().getByRole("option")).toHaveText([/Choose/, /ranger · paused/, /scout · offline/]);
  await dialog.locator("[name=agent]").selectOption({ index: 2 });
  await dialog.locator("[name=when]").selectOption("Now");
  await expect(dialog.getByRole("alert")).toContainText("blocked by ACME-1");
  await expect(button(dialog, "Dispatch anyway")).toBeVisible();
  await dialog.getByText("Criteria and deadline").click();
  await inspect(page, "dispatch");

  await dialog.locator("[name=when]").selectOption("When nothing blocks it");
  await dialog.locator("[name=description]").fill("Keep it short");
  await button(dialog, "Dispatch when ready").click();
  await expect(work).toContainText("It waits for ACME-1, which has nobody on it.");
  await expect(button(page, "Assignee: scout")).toBeVisible();
  await expect(page).toHaveTitle(/^\(1\) /);
  await inspect(page, "waiting work");
  await api("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await expect(work).toContainText("Dispatched");
  await expect(page).toHaveTitle(/^ACME-2/);
});
