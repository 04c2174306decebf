// A server that may reach loopback, and a connection of its workspace to a tracker there.

import { test as base } from "../support/visitor.ts";
import type { Json } from "./stand-in.ts";

export const WEBHOOK_SECRET = "a webhook secret";

export interface Link {
  /** Its place in REST, and where its webhook arrives. */
  route: string;
  hook: string;
  /** Syncs, and gives the run's error, or null. */
  sync: () => Promise<unknown>;
}

type Connect = (provider: string, tracker: { url: string; token: string }, more?: Json) => Promise<Link>;

export const test = base.extend<{ connect: Connect }>({
  serveOptions: [["--allow-private-urls"], { scope: "test" }],
  connect: async ({ api, server }, use) => {
    await use(async (provider, { url, token }, more) => {
      const target = provider === "linear" ? "eng" : "acme/shop";
      const { id } = await api("POST", "/connections", { provider, base_url: url, target, token, webhook_secret: WEBHOOK_SECRET, ...more });
      const route = `/connections/${String(id)}`;
      return { route, hook: `${server.url}/hooks/${String(id)}`, sync: async () => (await api("POST", `${route}/sync`)).last_error };
    });
  },
});
