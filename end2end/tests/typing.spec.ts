// What is typed on a slow link is neither lost nor sent twice.

import type { Page } from "@playwright/test";
import { delay, hold } from "../support/gate.ts";
import { button, expect, field, open, press, region, reload, test } from "../support/visitor.ts";

async function attach(page: Page): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
}

async function leave(page: Page): Promise<void> {
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByText("All caught up")).toBeVisible();
}

test.beforeEach(async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Slow" });
  await open(page, "tickets/ACME-1");
});

test("what is typed while a comment is sent stays, and is a draft", async ({ page, api }) => {
  const gate = await hold(page, "answers");
  await field(page, "Comment").fill("First");
  await press(page, "Control+Enter");
  await gate.reached;
  await page.keyboard.type("Sec");
  gate.open();
  await expect(field(page, "Comment")).toHaveValue("Sec");
  await page.keyboard.type("ond");
  await reload(page);
  await expect(field(page, "Comment")).toHaveValue("Second");
  expect(await api("GET", "/tickets/ACME-1/comments")).toMatchObject({ items: [{ content: "First" }] });
});

test("what is typed while a description is saved stays, and saves without a conflict", async ({ page, api }) => {
  const gate = await hold(page, "answers");
  await button(page, "Edit description").click();
  await field(page, "Description").fill("First");
  await press(page, "Control+Enter");
  await gate.reached;
  await page.keyboard.type(" and second");
  gate.open();
  await expect(button(page, "Save")).toBeEnabled();
  await expect(field(page, "Description")).toHaveValue("First and second");
  await button(page, "Save").click();
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ description: "First and second" });
});

test("what is typed while a project is saved is there when its form opens again", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Launch" });
  await open(page, "projects/Launch");
  const gate = await hold(page, "answers");
  await button(page, "Edit").click();
  await field(page, "Description").fill("First");
  await button(page, "Save").click();
  await gate.reached;
  await field(page, "Description").fill("First and second");
  gate.open();
  await button(page, "Edit").click();
  await expect(field(page, "Description")).toHaveValue("First and second");
  await button(page, "Save").click();
  await expect.poll(() => api("GET", "/projects/Launch")).toMatchObject({ description: "First and second" });
});

test("sub-tickets that are entered quickly at 150 ms of delay are whole and in order", async ({ page, api }) => {
  const titles = ["Write the code", "Write the tests", "Write the tests", "Ship"];
  await delay(page, 150);
  await button(page, "Add sub-ticket").click();
  await field(page, "Sub-ticket title").pressSequentially(`${titles.join("\n")}\nUnsent`, { delay: 20 });
  await expect(region(page, "Sub-tickets").locator(".row-title")).toHaveCount(titles.length);
  const { items } = await api("GET", "/tickets?parent=ACME-1");
  expect((items as { title: string }[]).map((it) => it.title).reverse()).toEqual(titles);
  await expect(field(page, "Sub-ticket title")).toHaveValue("Unsent");
});

test("messages that are entered quickly at 150 ms of delay are each sent", async ({ page, api }) => {
  await api("POST", "/channels", { name: "releases" });
  await open(page, "channels/releases");
  await delay(page, 150);
  await field(page, "Message").pressSequentially("Ready?\nok\nShip it\n", { delay: 20 });
  await expect(region(page, "Activity").locator(".prose")).toHaveText(["Ready?", "ok", "Ship it"]);
  await expect(field(page, "Message")).toHaveValue("");
});

for (const returns of ["before", "after"]) {
  test(`an upload that is left puts its link in the draft, for a return ${returns} its end`, async ({ page }) => {
    const gate = await hold(page, "requests", "**/attachments?*");
    await field(page, "Comment").fill("See");
    await attach(page);
    await gate.reached;
    await leave(page);
    if (returns === "after") {
      gate.open();
      await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain("[notes.txt](");
    }
    await page.goBack();
    await expect(field(page, "Comment")).toHaveValue(/^See/);
    gate.open();
    await expect(field(page, "Comment")).toHaveValue(/^See\n\[notes.txt]\(\S+\)\n$/);
    await button(page, "Comment").click();
    await expect(region(page, "Activity").getByRole("link", { name: "notes.txt" })).toBeVisible();
  });
}

test("an upload that ends with its page leaves no placeholder", async ({ page }) => {
  const gate = await hold(page, "requests", "**/attachments?*");
  await field(page, "Comment").fill("See");
  await attach(page);
  await gate.reached;
  await reload(page);
  await expect(field(page, "Comment")).toHaveValue(/^See\s*$/);
});

for (const how of ["by a link", "and come back to at once", "by a reload"]) {
  test(`a comment that is left during its send, ${how}, does not come back as a draft`, async ({ page, api }) => {
    const gate = await hold(page, "answers");
    await field(page, "Comment").fill("Only once");
    await press(page, "Control+Enter");
    await gate.reached;
    await (how === "by a reload" ? reload(page) : leave(page));
    if (how === "by a link") gate.open();
    if (how !== "by a reload") await page.goBack();
    await expect(region(page, "Activity").locator(".comment")).toContainText("Only once");
    gate.open();
    await expect(field(page, "Comment")).toHaveValue("");
    await reload(page);
    await expect(field(page, "Comment")).toHaveValue("");
    expect(await api("GET", "/tickets/ACME-1/comments")).toHaveProperty("items.length", 1);
  });
}

test("a comment that never arrived does come back as a draft", async ({ page }) => {
  const gate = await hold(page, "requests");
  await field(page, "Comment").fill("Not yet");
  await press(page, "Control+Enter");
  await gate.reached;
  const asked = page.waitForResponse("**/fn/arrived");
  await reload(page);
  await (await asked).finished();
  await expect(field(page, "Comment")).toHaveValue("Not yet");
});
