// For tests that need no browser: an owner who calls REST as fast as the server answers.

import { test as base, expect } from "./fixtures.ts";
import type { User } from "./server.ts";

export type Json = Record<string, unknown>;

export interface Reply {
  status: number;
  body: Json;
}

interface Fixtures {
  owner: User;
  /** Calls REST and gives any answer. The caller is the owner, unless the headers name another. */
  call: (method: string, route: string, body?: object, headers?: Record<string, string>) => Promise<Reply>;
  /** Calls REST as the owner, and fails unless it succeeds. */
  api: (method: string, route: string, body?: object) => Promise<Json>;
}

export const test = base.extend<Fixtures>({
  serveOptions: [["--rate-limit", "0", "--allow-private-urls"], { scope: "test" }],
  owner: async ({ server }, use) => {
    await use(server.createUser("Owner"));
    expect(server.log).not.toMatch(/panicked|ERROR/);
  },
  call: async ({ server, owner }, use) => {
    await use(async (method, route, body, headers) => {
      const response = await fetch(`${server.url}/api/v1/workspaces/acme${route}`, {
        method,
        headers: { ...bearer(owner.token), ...headers },
        body: body && JSON.stringify(body),
      });
      return { status: response.status, body: JSON.parse((await response.text()) || "{}") as Json };
    });
  },
  api: async ({ server, owner }, use) => {
    await use(async (method, route, body) => (await server.rest(owner, method, route, body)) as Json);
  },
});

export function bearer(token: unknown): Record<string, string> {
  return { authorization: `Bearer ${String(token)}` };
}

/** Matches a refusal whose detail holds these words. */
export function problem(status: number, code: string, words: string): Json {
  return { status, body: { code, detail: expect.stringContaining(words) } };
}

export { expect };
