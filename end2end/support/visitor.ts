// The steps that a person takes on many pages.

import { type Locator, type Page, expect } from "@playwright/test";
import { test as base } from "./fixtures.ts";
import type { User } from "./server.ts";

/** Signs in through the form's own address, as from another tab: what `page` shows stays open. */
export async function signInBehind(page: Page, { email, password }: User): Promise<void> {
  expect((await page.request.post("/fn/sign_in", { form: { email, password } })).ok()).toBe(true);
}

/** Leaves the open page first, since a read of its own may be under way with the session that signing in ends. */
export async function signIn(page: Page, user: User): Promise<void> {
  if (page.url() !== "about:blank") await page.goto("about:blank");
  await signInBehind(page, user);
}

export async function hydrated(page: Page): Promise<void> {
  await page.locator("body[data-hydrated]").waitFor();
}

/** Opens a page of the workspace `acme`, and waits for the client to take it over. */
export async function open(page: Page, route: string): Promise<void> {
  await page.goto(`/w/acme/${route}`);
  await hydrated(page);
}

export async function reload(page: Page): Promise<void> {
  await page.reload();
  await hydrated(page);
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** Types into the open picker, and takes its first option. */
export async function choose(page: Page, text: string): Promise<void> {
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.type(text);
  await press(page, "Enter");
}

/** Opens a picker and chooses an option in each of its steps. */
export async function pick(button: Locator, ...options: (string | RegExp)[]): Promise<void> {
  await button.click();
  for (const name of options) await button.page().getByRole("listbox").getByRole("option", { name }).click();
}

/** Fills the open dialog that dispatches a ticket. */
export async function chooseAgent(page: Page, name: string): Promise<void> {
  const agents = page.getByRole("dialog").locator("[name=agent]");
  await agents.selectOption((await agents.getByRole("option", { name: `${name} ·` }).getAttribute("value")) ?? "");
}

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function field(within: Page | Locator, name: string): Locator {
  return within.getByRole("textbox", { name, exact: true });
}

export function toasts(page: Page): Locator {
  return page.locator(".toast");
}

export function row(page: Page, key: string): Locator {
  return page.locator(`[data-key="${key}"]`);
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function rail(page: Page): Locator {
  return page.getByRole("complementary", { name: "Properties" });
}

interface Fixtures {
  /** The owner of `acme`, signed in on `page`. */
  owner: User;
  /** Calls REST as the owner. */
  api: (method: string, route: string, body?: object) => Promise<Record<string, unknown>>;
}

export const test = base.extend<Fixtures>({
  owner: async ({ server, page }, use) => {
    const owner = server.createUser("Owner");
    await signIn(page, owner);
    await use(owner);
  },
  api: async ({ server, owner }, use) => {
    await use(async (method, route, body) => (await server.rest(owner, method, route, body)) as Record<string, unknown>);
  },
});

export { expect };
