// Mail, through a real mail server. With BATON_TEST_SCREENSHOTS, a picture of each kind of mail is saved too.

import type { Page } from "@playwright/test";
import { inspect, photograph } from "../support/inspection.ts";
import { type Letter, Mailbox, SMTP_PASSWORD, linkIn } from "../support/mailbox.ts";
import type { Server, User } from "../support/server.ts";
import { test as base, button, expect, field, hydrated, open, region, signIn, toasts } from "../support/visitor.ts";

const TITLE = "Ship <b>it</b> & «go» Bcc: eve@example.com";

const test = base.extend<{ mailbox: Mailbox }>({
  mailbox: async ({}, use) => {
    const mailbox = await Mailbox.open();
    await use(mailbox);
    await mailbox.close();
  },
  serveSettings: async ({ mailbox }, use) => {
    await use(mailbox.settings);
  },
});

/** Gives a way for an agent on a ticket to ask the owner something. */
async function asker(server: Server, owner: User): Promise<(reason: string) => Promise<unknown>> {
  const { token } = (await server.rest(owner, "POST", "/agents", { name: "scout" })) as { token: string };
  await server.rest(owner, "POST", "/tickets", { title: TITLE });
  const { id } = (await server.rest({ ...owner, token }, "POST", "/tickets/ACME-1/claim")) as { id: string };
  return (reason) => server.rest({ ...owner, token }, "POST", `/assignments/${id}/escalate`, { reason });
}

/** Lays a mail out as a mail program would, and gives its text. */
async function view(page: Page, name: string, letter: Letter): Promise<string> {
  const reader = await page.context().newPage();
  await reader.setContent(letter.HTML);
  await photograph(reader, `mail ${name}`);
  const text = await reader.locator("body").innerText();
  await reader.close();
  return text;
}

async function follow(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await hydrated(page);
}

test("a decision is mailed at once, in its ticket's thread, and one click ends such mail", async ({ page, server, owner, api, mailbox }) => {
  const ask = await asker(server, owner);
  await ask("Is **this** <img src=x> [safe](https://example.org)?\r\nBcc: eve@example.com");
  const first = await mailbox.letter(owner.email);
  expect([first.Subject, first.headers.Bcc, first.headers.To]).toEqual([`[acme] ACME-1 ${TITLE}`, undefined, [owner.email]]);
  expect(first.HTML).not.toMatch(/<img|<b>|example\.org/);
  for (const text of [first.Text, await view(page, "decision", first)]) expect(text).toContain(`ACME-1 ${TITLE}`);
  await ask("And this?");
  const second = await mailbox.letter(owner.email, 2);
  expect(second.headers.References).toEqual([expect.stringContaining("<ticket.")]);
  expect(second.headers.References).toEqual(first.headers.References);

  const head = await api("GET", "/audit/head");
  for (const link of second.Text.match(/http:\S+/g) ?? []) await page.goto(link);
  await expect(page.getByRole("heading", { name: "Unsubscribe?" })).toBeVisible();
  await inspect(page, "unsubscribe");
  expect([await api("GET", "/audit/head"), await api("GET", "/me/mail")]).toMatchObject([head, { choice: "soon" }]);

  const wayOut = linkIn(second, "/unsubscribe");
  expect(second.headers).toMatchObject({ "List-Unsubscribe": [`<${wayOut}>`], "List-Unsubscribe-Post": ["List-Unsubscribe=One-Click"] });
  const click = (url: string) => fetch(url, { method: "POST", body: new URLSearchParams({ "List-Unsubscribe": "One-Click" }) });
  expect([(await click(`${wayOut}x`)).status, (await click(wayOut)).status]).toEqual([404, 200]);
  await ask("Still there?");
  await api("POST", "/mails/test");
  expect((await mailbox.letter(owner.email, 3)).Subject).toBe("[acme] A test from Baton");
});

test("an outage holds up nothing but mail, and admins see it and a refused address", async ({ page, server, owner, api, mailbox, expectedErrors }) => {
  expectedErrors.push(/ERR_/);
  await mailbox.stop();
  const ask = await asker(server, owner);
  await ask("Which key?");
  await open(page, "settings/mail");
  const outbox = region(page, "Outbox").getByRole("listitem");
  await expect(outbox).toContainText(/Waiting.*Next try.*Connection/s);
  await server.stop("SIGKILL");
  await mailbox.start();
  await server.start();
  expect((await mailbox.letter(owner.email)).Text).toContain("Which key?");

  await api("POST", "/invitations", { email: "someone@example.org", role: "member" });
  await open(page, "settings/mail");
  await button(page, "Send me a test").click();
  await expect(outbox).toHaveText([/Sent.*Test/, /someone@example.org.*Failed.*550/s, /Sent.*Decision/]);
  await inspect(page, "outbox");
  expect(server.log + (await page.content())).not.toContain(SMTP_PASSWORD);
});

test("nothing is sent to a mail server whose certificate is not trusted", async ({ server, api }) => {
  await server.stop();
  delete server.settings.SSL_CERT_FILE;
  await server.start();
  await api("POST", "/mails/test");
  await expect.poll(() => api("GET", "/mails")).toMatchObject({ items: [{ sent_at: null, error: expect.stringContaining("certificate") }] });
});

test("an invitation, a forgotten password and a new address each go by a link that works once", async ({ page, api, mailbox, expectedErrors }) => {
  expectedErrors.push(/status of 404/);
  const [email, moved, password] = ["new@example.com", "moved@example.com", "a second long password"];
  await api("POST", "/invitations", { email, role: "member" });
  await page.context().clearCookies();
  const invitation = await mailbox.letter(email);
  expect(await view(page, "invitation", invitation)).toContain("Owner invited you");
  await follow(page, linkIn(invitation, "/invite"));
  await page.locator("[name=name]").fill("Newcomer");
  await page.locator("[name=password]").fill("a first long password");
  await button(page, "Join workspace").click();
  await expect(page).toHaveURL(/\/w\/acme/);

  await page.goto("about:blank");
  await page.context().clearCookies();
  for (const address of ["nobody@example.com", email]) {
    await follow(page, "/login");
    await page.getByRole("link", { name: "Forgot your password?" }).click();
    await expect(button(page, "Send the link")).toBeEnabled();
    await field(page, "Email").fill(address);
    await button(page, "Send the link").click();
    await expect(page.getByRole("heading", { name: "Check your mail" })).toBeVisible();
  }
  const reset = linkIn(await mailbox.letter(email, 2), "/reset-password");
  await follow(page, reset);
  await inspect(page, "new password");
  await page.locator("[name=password]").fill(password);
  await button(page, "Set password").click();
  await expect(page).toHaveURL(/\/w\/acme/);
  await page.goto(reset);
  await expect(page.getByText("This link has been used or has expired")).toBeVisible();

  await open(page, "settings/mail");
  await field(page, "New address").fill(moved);
  await page.getByLabel("Your password").fill(password);
  await button(page, "Change address").click();
  await expect(toasts(page)).toContainText(`on its way to ${moved}`);
  await follow(page, linkIn(await mailbox.letter(moved), "/confirm-address"));
  await inspect(page, "confirm address");
  await button(page, "Confirm").click();
  await expect(page.getByRole("heading", { name: "Address confirmed" })).toBeVisible();
  await signIn(page, { id: "", name: "", token: "", email: moved, password });
  expect((await mailbox.letter(email, 3)).Subject).toBe("Your address for Baton has changed");
});
