// What every test gets: a server of its own, and a failure for any error in the browser's console.

import { test as base, expect } from "@playwright/test";
import { Server } from "./server.ts";

interface Fixtures {
  /** More options for `baton serve`, such as `--demo`. */
  serveOptions: string[];
  /** More environment variables for it. */
  serveSettings: Record<string, string>;
  server: Server;
  /** Console errors that the test causes on purpose. Chromium logs one for each response of 400 and up. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  serveOptions: [[], { option: true }],

  serveSettings: [{}, { option: true }],

  server: async ({ serveOptions, serveSettings }, use, info) => {
    const server = new Server(serveSettings);
    try {
      await server.start(...serveOptions);
      await use(server);
    } finally {
      await server.dispose();
    }
    if (info.status !== info.expectedStatus) await info.attach("server log", { body: server.log });
  },

  baseURL: async ({ server }, use) => {
    await use(server.url);
  },

  expectedErrors: async ({}, use) => {
    await use([]);
  },

  context: async ({ context, expectedErrors }, use) => {
    const errors: string[] = [];
    context.on("console", (message) => {
      if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
    });
    context.on("weberror", (thrown) => errors.push(String(thrown.error())));
    await use(context);
    const unexpected = errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)));
    expect(unexpected, "errors in the browser's console").toEqual([]);
  },
});

export { expect };
