// Following a ticket, and working through the Inbox.

import { inspect } from "../support/inspection.ts";
import { button, expect, open, press, region, test } from "../support/visitor.ts";

test("replies come together under their ticket, open at the comment, and stop when it is left", async ({ page, api, server }) => {
  const colleague = server.createUser("Colleague", "member");
  const reply = (key: string, content: string) => server.rest(colleague, "POST", `/tickets/${key}/comments`, { content });
  for (const title of ["Paint the shed", "Mend the fence"]) await api("POST", "/tickets", { title });
  await reply("ACME-1", "In **green**?");
  await reply("ACME-2", "With wire?");
  for (let count = 0; count < 12; count++) await api("POST", "/tickets/ACME-1/comments", { content: "One\n\nlong\n\nanswer" });
  await reply("ACME-1", "Or blue?");

  await open(page, "inbox");
  const items = region(page, "Notices").getByRole("listitem");
  await expect(items).toHaveText([/Or blue/, /In green/, /With wire/]);
  await expect(items.locator(".inbox-heading").filter({ visible: true })).toHaveText([/Paint the shed/, /Mend the fence/]);
  await expect(items.locator("strong")).toHaveText("green");
  await expect(page).toHaveTitle(/^\(3\) Inbox/);
  await inspect(page, "notices");

  await items.first().getByRole("link", { name: /^Comment/ }).click();
  await expect(region(page, "Activity").getByText("Or blue?")).toBeInViewport();
  await expect(page).toHaveTitle(/^\(2\) /);
  await button(page, "Unfollow").click();
  await expect(button(page, "Follow")).toBeVisible();
  await reply("ACME-1", "Or red?");
  expect(await api("GET", "/inbox/counts")).toMatchObject({ unread: 2 });
});

test("the Inbox is read, snoozed and cleared by keys", async ({ page, api, server }) => {
  const colleague = server.createUser("Colleague", "member");
  for (const title of ["Third", "Second", "First"]) {
    const { key } = await api("POST", "/tickets", { title });
    await server.rest(colleague, "POST", `/tickets/${String(key)}/comments`, { content: "News" });
  }
  await open(page, "inbox");
  const items = region(page, "Notices").getByRole("listitem");
  await press(page, "j", "u");
  await expect(page).toHaveTitle(/^\(2\) /);
  await press(page, "j", "e");
  await expect(items).toHaveText([/First/, /Third/]);
  await expect(items.last().getByRole("link", { name: /^Comment/ })).toBeFocused();
  await press(page, "h");
  await page.getByRole("option", { name: "For a day" }).click();
  await expect(items).toHaveText([/First/]);

  await page.getByRole("link", { name: "Snoozed" }).click();
  await expect(items).toHaveText([/Third.*Snoozed until/s]);
  await button(page, "Bring back").click();
  await expect(page.getByText("Nothing is snoozed")).toBeVisible();
});
