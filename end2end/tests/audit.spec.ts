import type { Page } from "@playwright/test";
import { button, expect, open, pick, press, rail, region, signIn, test } from "../support/visitor.ts";

const SECRET = "sk-live-4f9a7c2e1b8d";

const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const events = (page: Page) => page.getByRole("list", { name: "Events" }).getByRole("listitem");

for (const route of ["audit", "tickets/ACME-1"]) {
  test(`an edited description opens as a diff on ${route}`, async ({ page, api }) => {
    const description = Array.from({ length: 3000 }, (_, index) => `This is line ${String(index + 1)}.`).join("\n");
    await api("POST", "/tickets", { title: "Long", description });
    await api("PATCH", "/tickets/ACME-1", { description: description.replace("is line 1500.", "<b>was</b> line 1500.") });
    await open(page, route);

    await button(page, "Show changes").click();
    const diff = page.locator(".diff");
    await expect(diff.locator("del mark")).toHaveText("is");
    await expect(diff.locator("ins mark")).toHaveText("<b>was</b>");
    await expect(diff.getByText("This is line 7.")).toBeHidden();
    await diff.getByText("1496 unchanged lines").click();
    await expect(diff.getByText("This is line 7.")).toBeVisible();
    await button(page, "Hide changes").click();
    await expect(diff).toBeHidden();
  });
}

test("an edit of other fields than text shows its changes too", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Launch", target_date: "2040-02-01" });
  await api("POST", "/tickets", { title: "Build", priority: "low", labels: ["bug"] });
  await api("PATCH", "/tickets/ACME-1", { priority: "urgent", labels: ["bug", "api"], project: "Launch" });
  await api("PATCH", "/projects/Launch", { target_date: "2040-03-01" });
  await open(page, "audit");

  const [ofProject, ofTicket] = [events(page).nth(0), events(page).nth(1)];
  for (const edit of [ofProject, ofTicket]) await button(edit, "Show changes").click();
  await expect(ofProject.locator(".diff-value")).toHaveText("target date 2040-02-01 → 2040-03-01");
  await expect(ofTicket.locator(".diff-value")).toHaveText(["priority Low → Urgent", "project none → Launch"]);
  await expect(ofTicket.locator("ins.diff-line")).toHaveText(["api"]);
});

test("the trail is narrowed to several actors, to agents or to people, and has progress only when asked", async ({ page, api, server, owner }) => {
  const scout = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  for (const author of [owner, server.createUser("Mia", "member"), scout]) await server.rest(author, "POST", "/tickets", { title: "Look" });
  const { id } = await api("POST", "/assignments", { agent: "scout", ticket: "ACME-1" });
  await server.rest(scout, "POST", `/assignments/${id as string}/ack`, {});
  await server.rest(scout, "POST", `/assignments/${id as string}/status`, { message: "Halfway there" });
  await open(page, "audit");
  const [actor, progress] = [page.getByLabel("Actor", { exact: true }), events(page).filter({ hasText: "Halfway there" })];
  await expect(events(page).last()).toBeVisible();
  await expect(progress).toHaveCount(0);
  await page.getByLabel("Without progress").selectOption("With progress");
  await expect(progress).toHaveCount(1);

  await page.getByLabel("Kind").selectOption("TicketCreated");
  await actor.selectOption("All agents");
  await expect(events(page)).toHaveText([/scout created/]);
  await actor.selectOption("All people");
  await expect(events(page)).toHaveText([/Mia created/, /Owner created/]);
  await pick(button(page, "Choose several"), "All people", "Mia", "scout");
  await press(page, "Escape");
  await expect(events(page)).toHaveText([/scout created/, /Mia created/]);
  await expect(actor.locator("option:checked")).toHaveText(/^Mia, scout/);
});

test("a ticket's past is stepped through by keyboard, and left again", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "First title", description: "As *planned*" });
  await api("POST", "/tickets", { title: "Blocker" });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-1" });
  await api("PATCH", "/tickets/ACME-1", { title: "Second title", priority: "urgent" });
  await open(page, "tickets/ACME-1");

  await link(page, "As it stood at event 4").click();
  await expect(region(page, "The past")).toContainText("Owner created this");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("First title");
  await expect(link(page, "Previous")).toBeDisabled();
  await expect(rail(page)).not.toContainText("Blocker");
  await expect(rail(page).getByRole("button")).toHaveCount(0);

  await link(page, "Next").press("Enter");
  await expect(rail(page).getByRole("list", { name: "Blocked by" })).toContainText("Blocker");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Second title");
  await expect(link(page, "Next")).toBeDisabled();
  await page.goBack();
  await expect(rail(page)).toContainText("No priority");

  await link(page, "Back to the present").click();
  await expect(button(rail(page), "Priority: Urgent")).toBeVisible();
});

test("an export follows the filters, and a whole one verifies", async ({ page, api, server }) => {
  await api("POST", "/tickets", { title: "=1+1" });
  const download = async (format: string) => {
    const started = page.waitForEvent("download");
    await link(page, `Export as ${format}`).click();
    return started;
  };
  await open(page, "audit");
  const whole = await download("JSON Lines");
  expect(server.command(["audit", "verify", "--file", await whole.path()])).toMatchObject({ ok: true, head: { seq: 4 } });

  await page.getByLabel("Kind").selectOption("TicketCreated");
  await expect(events(page)).toHaveCount(1);
  const filtered = await download("CSV");
  expect(filtered.suggestedFilename()).toMatch(/^acme-audit-.*\.csv$/);
  const rows = (await (await filtered.createReadStream()).toArray()).join("").trim().split("\n");
  expect(rows).toEqual([expect.stringContaining('"seq"'), expect.stringContaining(`"'=1+1"`)]);
});

test("an owner finds a secret and redacts it, also from pages that are open", async ({ page, context, api, server }) => {
  await api("POST", "/tickets", { title: `Rotate ${SECRET}` });
  await api("POST", "/tickets/ACME-1/comments", { content: `The key is ${SECRET} for now` });
  await api("PATCH", "/tickets/ACME-1", { title: "Rotate the key" });
  const [ticket, trail] = [await context.newPage(), await context.newPage()];
  await open(ticket, "tickets/ACME-1");
  await open(trail, "audit");
  const urls: string[] = [];
  page.on("request", (request) => urls.push(request.url()));
  await open(page, "audit");
  await link(page, "Redact…").click();

  const find = async (text: string) => {
    await page.getByLabel("Text", { exact: true }).fill(text);
    await button(page, "Find").click();
  };
  await find("never written");
  await expect(page.getByText("stored nowhere")).toBeVisible();
  await find(SECRET);
  await expect(page.getByRole("list", { name: "1 message" })).toContainText("The key is the text for now");
  await button(page, "Redact everywhere").click();
  await expect(page.getByText("REDACTED_7 stands wherever the text was")).toBeVisible();
  await expect(page.getByLabel("Text", { exact: true })).toHaveValue("");

  await expect(ticket.getByText("The key is REDACTED_7 for now")).toBeVisible();
  await expect(events(trail).first()).toContainText("Owner redacted a text in 1 message, 3 events");
  for (const other of [ticket, trail]) await expect(other.getByRole("main")).not.toContainText(SECRET);
  await button(trail, "Verify chain").click();
  await expect(trail.getByText("The chain is intact")).toBeVisible();
  expect(urls.join() + server.log).not.toContain(SECRET);
});

test("an admin is not offered redaction", async ({ page, server, expectedErrors }) => {
  server.createUser("Owner");
  await signIn(page, server.createUser("Admin", "admin"));
  await open(page, "audit");
  await expect(link(page, "Export as CSV")).toBeVisible();
  await expect(link(page, "Redact…")).toHaveCount(0);
  expectedErrors.push(/403/);
  await open(page, "audit/redact");
  await expect(page.getByText("Only an owner can redact text.")).toBeVisible();
});

// At any time, the date in one of these zones is not the date in UTC.
for (const timeZone of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
  test.describe(timeZone, () => {
    test.use({ timezoneId: timeZone });

    test("the filter's days are the viewer's", async ({ page, api }) => {
      const { created_at } = await api("POST", "/tickets", { title: "Today" });
      const today = new Date(created_at as string).toLocaleDateString("en-CA", { timeZone });
      await open(page, `audit?kind=TicketCreated&from=${today}&to=${today}`);
      await expect(link(page, "Export as CSV")).toHaveAttribute("href", new RegExp(`zone=${encodeURIComponent(timeZone)}`));
      await expect(events(page)).toHaveCount(1);
    });
  });
}
