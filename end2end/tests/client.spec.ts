import { expect, test } from "../support/fixtures.ts";
import { hydrated } from "../support/visitor.ts";

test.use({ serveOptions: ["--demo"] });

test("the demo link signs in, and the page loads the browser client", async ({ page, server }) => {
  const client = page.waitForResponse(/\.wasm$/);
  await page.goto(server.entryLink ?? "");

  await expect(page).toHaveURL(/\/w\/[^/]+\/tickets/);
  expect((await client).ok()).toBe(true);
});

test("a part of the client comes in one request, and is asked for again if that fails", async ({ page, server, expectedErrors }) => {
  expectedErrors.push(/Failed to (fetch|load resource)/);
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(...(/[^/]+\.(wasm|bin)$/.exec(request.url())?.slice(0, 1) ?? [])));
  await page.goto(server.entryLink ?? "");
  await hydrated(page);
  expect(fetched).toEqual(["client_bg.wasm", "lists.bin"]);

  const go = (name: string) => page.getByRole("navigation").getByRole("link", { name }).first().click();
  await page.route(/\.bin$/, (route) => route.abort());
  await go("Agents");
  await expect(page.getByText("This page could not be downloaded.")).toBeVisible();
  await page.unrouteAll();
  await go("Inbox");
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  expect(new Set(fetched.slice(2))).toEqual(new Set(["work.bin"]));
});

test("the dialog that dispatches is fetched when it opens, and again if that fails", async ({ page, server, expectedErrors }) => {
  expectedErrors.push(/Failed to (fetch|load resource)/);
  await page.goto(server.entryLink ?? "");
  await page.route(/dispatching\.bin$/, (route) => route.abort());
  await page.goto("/w/demo/tickets/DEMO-5");
  await hydrated(page);

  await page.getByRole("button", { name: "Dispatch", exact: true }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("alert")).toContainText("could not be downloaded");
  await page.unrouteAll();
  await dialog.getByRole("button", { name: "Try again" }).click();
  await expect(dialog.getByRole("combobox", { name: "Agent" })).toBeVisible();
});
