// What has been deleted, redacted or signed out of is gone from the browser too.

import { inspect } from "../support/inspection.ts";
import { button, expect, field, open, region, signIn, test, toasts } from "../support/visitor.ts";

test("an attachment is deleted by its uploader or an admin, and by nobody else", async ({ page, api, server, browser, baseURL }) => {
  await api("POST", "/tickets", { title: "Files" });
  await open(page, "tickets/ACME-1");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  const file = (name: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) });
  await (await chooser).setFiles([file("passwords.txt"), file("notes from the meeting about the release.txt")]);
  await expect(field(page, "Comment")).toHaveValue(/release.txt]\(/);
  await button(page, "Comment").click();
  const files = region(page, "Files").getByRole("link");
  await expect(files).toHaveCount(2);
  const address = String(await files.filter({ hasText: "passwords" }).getAttribute("href"));
  expect(await (await page.request.get(address)).text()).toBe("passwords.txt");
  await inspect(page, "files");

  const other = await (await browser.newContext({ baseURL })).newPage();
  await signIn(other, server.createUser("Member", "member"));
  await open(other, "tickets/ACME-1");
  await expect(region(other, "Files")).toContainText("passwords.txt");
  await expect(region(other, "Files").getByRole("button")).toHaveCount(0);

  await button(page, "Delete passwords.txt").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(toasts(page)).toHaveText("The file is deleted.");
  for (const tab of [page, other]) await expect(region(tab, "Files").getByRole("link")).toHaveText([/notes/]);
  expect((await page.request.get(address)).status()).toBe(404);
  await other.context().close();
});

test("a secret of several lines leaves every open page when it is redacted", async ({ context, api, server, owner }) => {
  const [first, secret] = ["KEY-4f9a7c2e1b8d", "KEY-4f9a7c2e1b8d\nrest-0c1d2e3f4a5b"];
  const scout = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  await api("POST", "/tickets", { title: "Rotate", description: secret });
  const channel = await api("POST", "/channels", { name: "releases" });
  await api("POST", "/channels/releases/messages", { content: secret });
  const { id } = await api("POST", "/assignments", { agent: "scout", channel_id: channel.id, description: secret });
  await server.rest(scout, "POST", `/assignments/${String(id)}/ack`);
  await server.rest(scout, "POST", `/assignments/${String(id)}/escalate`, { reason: secret });

  // A browser has six connections to a host, and each tab's stream holds one.
  const tabs = [];
  for (const route of ["tickets/ACME-1", "channels/releases", "assignments", `assignments/${String(id)}`, "inbox"]) {
    const tab = await context.newPage();
    await open(tab, route);
    await expect(tab.getByRole("main"), route).toContainText(first);
    tabs.push(tab);
  }
  await api("POST", "/audit/redactions", { text: secret });
  for (const tab of tabs) {
    await expect.soft(tab.getByRole("main"), tab.url()).toContainText("REDACTED");
    await expect.soft(tab.getByRole("main"), tab.url()).not.toContainText(first);
    expect.soft(await tab.title()).not.toContain(first);
  }
});

test("signing out ends the browser's event streams, and sends its other tabs to the sign-in page", async ({ page, context, owner, server, expectedErrors }) => {
  expectedErrors.push(/401/);
  const other = await context.newPage();
  for (const tab of [page, other]) await open(tab, "tickets");
  const cookie = (await context.cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const stream = await fetch(`${server.url}/w/acme/events`, { headers: { cookie } });
  expect(stream.headers.get("content-type")).toBe("text/event-stream");

  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/login/);
  await server.rest(owner, "POST", "/tickets", { title: "Afterwards" });
  expect(await stream.text()).not.toContain("Afterwards");
  await expect(other).toHaveURL(/login/);
});
