// One server and one page for all the rows that a worker takes, and a new workspace for each.

import { type APIRequestContext, type Page, test as base, expect } from "@playwright/test";
import { Mailbox } from "../mailbox.ts";
import { Server } from "../server.ts";
import type { Api, Thing, Workspace } from "./scene.ts";
import { Wire } from "./wire.ts";

export interface Stage {
  page: Page;
  wire: Wire;
  /** What the page has thrown or logged as an error, but for failed requests. */
  errors: string[];
  /** Makes a workspace of Owner and Other, and signs Owner in to the browser. */
  workspace: () => Promise<Workspace>;
}

async function submit(person: APIRequestContext, endpoint: string, form: Record<string, string>): Promise<void> {
  await expect(await person.post(`/fn/${endpoint}`, { form })).toBeOK();
}

async function tokenOf(person: APIRequestContext, slug: string): Promise<string> {
  const answer = await person.post("/fn/run", { data: { slug, command: { CreateToken: { name: "Test" } } } });
  await expect(answer).toBeOK();
  return (JSON.parse(((await answer.json()) as { json: string }).json) as Thing).token;
}

function caller(server: Server, slug: string, token: string): Api {
  return async (method, route, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${server.url}/api/v1/workspaces/${slug}${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} answered ${text}`);
    return JSON.parse(text || "{}") as Thing;
  };
}

export const test = base.extend<object, { stage: Stage }>({
  stage: [
    async ({ browser, playwright }, use) => {
      const mailbox = await Mailbox.open();
      const server = new Server(mailbox.settings);
      await server.start("--rate-limit", "0", "--allow-private-urls");
      const person = async (name: string) => {
        const { email, password } = server.createUser(name);
        const requests = await playwright.request.newContext({ baseURL: server.url });
        await submit(requests, "sign_in", { email, password });
        return requests;
      };
      const [owner, other] = [await person("Owner"), await person("Other")];
      const context = await browser.newContext({ baseURL: server.url, reducedMotion: "reduce" });
      context.setDefaultTimeout(10_000);
      const [page, errors] = [await context.newPage(), [] as string[]];
      page.on("pageerror", (error) => errors.push(String(error)));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) errors.push(message.text());
      });

      let count = 0;
      const workspace = async (): Promise<Workspace> => {
        const slug = `w${String(++count)}`;
        const as = (token: string) => caller(server, slug, token);
        await submit(owner, "create_workspace", { workspace: slug, slug });
        const api = as(await tokenOf(owner, slug));
        await submit(other, "accept_invitation", { token: (await api("POST", "/invitations", { role: "owner" })).token });
        await context.addCookies((await owner.storageState()).cookies);
        return { server, mailbox, slug, as, api, other: as(await tokenOf(other, slug)), submit: (endpoint, form) => submit(other, endpoint, form) };
      };

      await use({ page, wire: new Wire(page), errors, workspace });
      await Promise.all([context.close(), owner.dispose(), other.dispose()]);
      await server.dispose();
      await mailbox.close();
      expect(server.log).not.toContain("panicked");
    },
    { scope: "worker" },
  ],
});
