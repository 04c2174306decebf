import { expect, test } from "../support/fixtures.ts";

test.use({ serveOptions: ["--demo"] });

test("the demo link signs in, and the page loads the browser client", async ({ page, server }) => {
  const client = page.waitForResponse(/\.wasm$/);
  await page.goto(server.entryLink ?? "");

  await expect(page).toHaveURL(/\/w\/[^/]+\/tickets/);
  expect((await client).ok()).toBe(true);
});
