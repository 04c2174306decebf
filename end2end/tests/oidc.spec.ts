// Sign-in through a real OpenID Connect provider on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import Provider from "oidc-provider";
import { inspect } from "../support/inspection.ts";
import { test as base, button, expect, hydrated } from "../support/visitor.ts";

/** Whoever is named in `person` signs in at once, with the address NAME@example.com. Nobody is refused. */
interface Directory {
  person: string | null;
  /** Those of `baton serve` that name the provider. */
  options: string[];
}

const test = base.extend<{ directory: Directory }>({
  directory: async ({ server, expectedErrors }, use) => {
    expectedErrors.push(/status of 403.*\/oidc\/callback/);
    const directory: Directory = { person: null, options: [] };
    const http = createServer();
    await once(http.listen(0, "127.0.0.1"), "listening");
    // Another site than Baton's, as the browser's rules for cookies see it.
    const issuer = `http://localhost:${String((http.address() as AddressInfo).port)}`;
    const provider = new Provider(issuer, {
      clients: [{ client_id: "baton", client_secret: "a client secret", redirect_uris: [`${server.url}/oidc/callback`] }],
      claims: { email: ["email", "email_verified"], profile: ["name"] },
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, name: sub.toUpperCase(), email: `${sub}@example.com`, email_verified: sub !== "unverified" }),
      }),
    });
    const serve = provider.callback();
    http.on("request", (request, response) => {
      void (async () => {
        if (!request.url?.startsWith("/interaction/")) return serve(request, response);
        const accountId = directory.person;
        if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
        const grant = new provider.Grant({ accountId, clientId: "baton" });
        grant.addOIDCScope("openid email profile");
        return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
      })();
    });

    await server.stop();
    server.settings.BATON_OIDC_CLIENT_SECRET = "a client secret";
    directory.options = ["--oidc-issuer", issuer, "--oidc-client-id", "baton", "--oidc-name", "Example ID"];
    await server.start(...directory.options);
    await use(directory);
    http.close().closeAllConnections();
  },
});

async function continueAs(page: Page, directory: Directory, person: string | null, address = "/login"): Promise<void> {
  directory.person = person;
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(address);
  await hydrated(page);
  await button(page, "Continue with Example ID").click();
}

test("members and invited people get in, and nobody else", async ({ page, directory, api }) => {
  await api("POST", "/invitations", { email: "named@example.com", role: "viewer" });
  await api("POST", "/invitations", { email: "unverified@example.com", role: "viewer" });
  const { token } = await api("POST", "/invitations", { role: "member" });

  for (const [person, why] of [["stranger", "has not been invited"], ["unverified", "verified e-mail"], [null, "did not sign you in"]] as const) {
    await continueAs(page, directory, person);
    await expect(page.getByRole("main")).toContainText(why);
  }
  for (const [person, from, to, name] of [
    ["named", "/login", "tickets", "NAMED"],
    ["named", "/w/acme/projects", "projects", "NAMED"],
    ["linked", `/invite?token=${token as string}`, "tickets", "LINKED"],
    ["linked", "/login?next=//example.com", "tickets", "LINKED"],
  ] as const) {
    await continueAs(page, directory, person, from);
    await expect(page).toHaveURL(`/w/acme/${to}`);
    await expect(page.locator(".sidebar-account")).toContainText(name);
    await hydrated(page);
  }
  const members = (await api("GET", "/members")).items as { role: string }[];
  expect(members.map((member) => member.role).sort()).toEqual(["member", "owner", "viewer"]);
});

test("an answer counts only in the browser that asked, and only once", async ({ page, request, directory, api, server }) => {
  await api("POST", "/invitations", { email: "named@example.com", role: "viewer" });
  const answered = page.waitForRequest(/\/oidc\/callback/);
  await continueAs(page, directory, "named");
  await expect(page).toHaveURL("/w/acme/tickets");
  await hydrated(page);
  const answer = await answered;
  const { cookie = "" } = await answer.allHeaders();

  const replay = async (url: string, headers = {}) => (await request.get(url, { headers, maxRedirects: 0 })).status();
  expect(await replay(answer.url())).toBe(403);
  expect(await replay(answer.url().replace("state=", "state=x"), { cookie })).toBe(403);
  expect(await replay(answer.url(), { cookie })).toBe(503);
  expect(server.log).toContain("invalid_grant");
  expect(server.log).not.toContain(new URL(answer.url()).searchParams.get("code"));
});

test("an account with a password is linked only by that password", async ({ page, directory, owner, server, expectedErrors }) => {
  expectedErrors.push(/status of 4.*\/fn\/sign_in/);
  const give = async (password: string) => {
    await hydrated(page);
    await page.getByLabel("Password").fill(password);
    await button(page, "Sign in").click();
  };
  const asked = page.getByText(`${owner.email} has an account with a password.`);
  await continueAs(page, directory, "owner");
  await expect(asked).toBeVisible();
  await expect(page.getByLabel("Email")).toHaveValue(owner.email);
  await inspect(page, "proof of an account");
  await give("a wrong guess");
  await expect(page.getByRole("alert")).toContainText("wrong");

  // Another account's password proves nothing about this one.
  const member = server.createUser("Member", "member");
  await page.getByLabel("Email").fill(member.email);
  await give(member.password);
  await expect(page.locator(".sidebar-account")).toContainText("Member");
  await hydrated(page);

  await continueAs(page, directory, "owner", "/w/acme/projects");
  await expect(asked).toBeVisible();
  await give(owner.password);
  await expect(page).toHaveURL("/w/acme/projects");
  await hydrated(page);
  await continueAs(page, directory, "owner");
  await expect(page.locator(".sidebar-account")).toContainText("Owner");
});

test("a browser that is signed in links its account without the password", async ({ page, directory, owner }) => {
  directory.person = owner.name.toLowerCase();
  await page.goto("/login");
  await hydrated(page);
  await button(page, "Continue with Example ID").click();
  await expect(page).toHaveURL("/w/acme/tickets");
  await hydrated(page);
  await continueAs(page, directory, directory.person);
  await expect(page.locator(".sidebar-account")).toContainText("Owner");
});

test("with passwords off only the provider signs in, for a day, and a password only proves an account", async ({ page, owner, api, directory, server }) => {
  const { token } = await api("POST", "/invitations", { role: "member" });
  await server.stop();
  await server.start(...directory.options, "--oidc-only");
  await page.goto("/w/acme/tickets");
  await expect(button(page, "Continue with Example ID")).toBeVisible();
  await expect(page.getByLabel("Password")).toHaveCount(0);
  await inspect(page, "sign-in without passwords");
  const form = { email: owner.email, password: owner.password, token: token as string, name: "New" };
  for (const way of ["sign_in", "forgot_password", "reset_password", "accept_invitation"]) {
    expect(await (await page.request.post(`/fn/${way}`, { form })).text(), way).toContain("Passwords are off");
  }

  await continueAs(page, directory, "owner", "/w/acme/settings");
  await page.getByLabel("Password").fill(owner.password);
  await hydrated(page);
  await button(page, "Sign in").click();
  await expect(button(page, "Change name")).toBeVisible();
  await expect(button(page, "Change password")).toHaveCount(0);
  await hydrated(page);

  await continueAs(page, directory, "linked", `/invite?token=${form.token}`);
  await expect(page).toHaveURL("/w/acme/tickets");
  const session = (await page.context().cookies()).find(({ name }) => name === "baton_session");
  expect(((session?.expires ?? 0) - Date.now() / 1000) / 3600).toBeCloseTo(24, 1);
});
