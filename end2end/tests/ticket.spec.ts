import { button, expect, field, hydrated, open, pick, rail, row, test } from "../support/visitor.ts";

test("a long description that is opened from a list arrives whole", async ({ page, api }) => {
  const description = Array.from({ length: 400 }, (_, line) => `Line ${String(line)}.`).join("\n\n");
  await api("POST", "/tickets", { title: "Long", description });
  await open(page, "tickets");
  await page.getByRole("link", { name: "Long" }).click();
  await expect(page.getByText("Line 399.")).toBeAttached();
});

test("a title shows while it is being saved, and its form comes back with a refusal", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Old" });
  await open(page, "tickets/ACME-1");
  await button(page, "Edit title").click();
  await page.getByLabel("Title", { exact: true }).fill("Mine");
  await api("PATCH", "/tickets/ACME-1", { title: "Theirs" });
  await page.route("/fn/run", async (route) => {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine");
    await route.continue();
  });
  expectedErrors.push(/409/);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("group", { name: "Their version" })).toContainText("Theirs");
  await expect(page.getByLabel("Title", { exact: true })).toHaveValue("Mine");
});

test("a ticket is made and edited in place, and its timeline and the audit trail show it all", async ({ page, api }) => {
  await api("POST", "/agents", { name: "bot" });
  await open(page, "tickets");
  await page.getByRole("link", { name: "New ticket" }).click();
  await page.getByLabel("Title").fill("First try");
  await button(page, "Create ticket").click();

  await button(page, "Edit title").click();
  await page.getByLabel("Title", { exact: true }).fill("Second try");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Second try" })).toBeVisible();
  await pick(button(rail(page), /^Priority/), "Urgent");
  await pick(button(rail(page), /^Assignee/), /bot/);
  await pick(button(rail(page), /^Status/), "Done");
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ status: "done" });
  await field(page, "Comment").fill("Looks **good**");
  await button(page, "Comment").click();

  await expect(page.getByRole("region", { name: "Activity" }).getByRole("listitem")).toContainText([
    "created this",
    "from First try to Second try",
    "Urgent",
    "assigned this to bot",
    /from Open to Done\s*Forced/,
    "Looks good",
  ]);

  await open(page, "audit");
  await page.getByLabel("Ticket key").fill("ACME-1");
  const events = page.getByRole("list", { name: "Events" }).getByRole("listitem");
  await expect(events).toHaveText([
    /Owner commented on ACME-1.*via browser/,
    /Owner moved ACME-1 from Open to Done\s*Forced/,
    /Owner assigned ACME-1 to bot/,
    /Owner changed the priority of ACME-1 from No priority to Urgent/,
    /Owner changed the title of ACME-1 from First try to Second try/,
    /Owner created ACME-1/,
  ]);
  await page.getByLabel("Kind").selectOption("TicketAssigned");
  await expect(events).toHaveCount(1);
  await button(page, "Verify chain").click();
  await expect(page.getByText("The chain is intact")).toBeVisible();
});

test("Markdown is rendered, and what users write never runs", async ({ page, api }) => {
  const markup = `<img src=x onerror="document.title='ran'"></script><script>document.title='ran'</script>`;
  await api("POST", "/tickets", { title: markup, description: `**Bold** [link](javascript:alert(1))\n\n${markup}` });
  await open(page, "tickets/ACME-1");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.locator("strong")).toHaveText("Bold");
  await expect(page.locator("main img, main script, main [href^=javascript]")).toHaveCount(0);
  await expect(page).toHaveTitle(/^ACME-1/);
});

test("all seven relations are added through the picker, and a cycle is refused by name", async ({ page, api, expectedErrors }) => {
  const kinds = ["Sub-ticket of", "Parent of", "Blocking", "Blocked by", "Related to", "Duplicate of", "Duplicated by"];
  await api("POST", "/tickets", { title: "Centre" });
  for (const kind of kinds) await api("POST", "/tickets", { title: `For ${kind}` });
  await open(page, "tickets/ACME-1");

  for (const kind of kinds) {
    await pick(button(page, "Add relation"), kind, `For ${kind}`);
    const list = kind === "Parent of" ? row(page, "ACME-3") : rail(page).getByRole("list", { name: kind });
    await expect(list).toContainText(`For ${kind}`);
  }
  await expect(rail(page)).toContainText("It is blocked by ACME-5");

  expectedErrors.push(/422/);
  await pick(button(page, "Add relation"), "Blocking", "For Blocked by");
  await expect(page.getByText("ACME-1 → ACME-5 → ACME-1")).toBeVisible();
  await button(page, "Remove ACME-5").click();
  await expect(rail(page)).toContainText("Not ready. It has unfinished sub-tickets.");
  await api("POST", "/tickets/ACME-3/status", { status: "cancelled" });
  await expect(rail(page)).toContainText("Ready to start");
});

test("a ticket takes sub-tickets, pull requests, and people and agents in three roles", async ({ page, api, server }) => {
  server.createUser("Member", "member");
  await api("POST", "/agents", { name: "bot" });
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");

  await button(page, "Add sub-ticket").click();
  await page.getByLabel("Sub-ticket title").fill("A part");
  await page.keyboard.press("Enter");
  await expect(row(page, "ACME-2")).toContainText("A part");

  await button(page, "Link a pull request").click();
  await page.getByRole("combobox", { name: /pull request/ }).fill("https://example.com/acme/shop/pull/7");
  await page.keyboard.press("Enter");
  await expect(rail(page).getByRole("link", { name: "acme/shop#7" })).toBeVisible();

  const roles = { Assignee: /Owner/, Collaborator: /Member/, Reviewer: /bot/ };
  for (const [role, who] of Object.entries(roles)) await pick(button(page, "Add collaborator"), role, who);
  await expect.poll(() => api("GET", "/tickets/ACME-1/collaborators")).toHaveProperty("items.length", 3);
  await page.reload();
  await hydrated(page);
  for (const [name, who] of Object.entries(roles)) await expect(rail(page).getByRole("list", { name })).toContainText(who);
});
