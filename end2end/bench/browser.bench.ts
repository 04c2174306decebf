// Run by scripts/bench-browser, which serves the workspace `bench`. It prints figures and judges none.

import { type Browser, type Page, expect, test } from "@playwright/test";
import { button, hydrated, rail, row } from "../support/visitor.ts";
import { measure, time } from "./stopwatch.ts";

const { TOKEN = "", EMAIL = "", PASSWORD = "" } = process.env;
const LONG_TICKETS = 50;
const LINES = 3_000;

/** The tickets with long descriptions, which are the newest. */
const long: string[] = [];
const key = (round: number) => long[round] ?? "";
const heading = (round: number) => ({ selector: "article.ticket h1", text: `Long description ${String(round)}.` });
const status = (round: number) => (round % 2 ? "Backlog" : "In review");

function description(ticket: number): string {
  const line = (n: number) => {
    const words = `Line ${String(n)} of ticket ${String(ticket)} has **bold**, \`code\` and a few more words.`;
    return n % 30 === 0 ? `## Part ${String(n / 30)}` : n % 10 === 9 ? "" : n % 30 >= 20 ? `- ${words}` : words;
  };
  return Array.from({ length: LINES }, (_, n) => line(n)).join("\n");
}

/** A browser with an empty cache, signed in. */
async function visit(browser: Browser, route: string): Promise<Page> {
  const page = await browser.newPage();
  await page.request.post("/fn/sign_in", { form: { email: EMAIL, password: PASSWORD } });
  await page.goto(`/w/bench/${route}`);
  await hydrated(page);
  return page;
}

async function choose(page: Page, option: string): Promise<void> {
  await page.getByRole("listbox").getByRole("option", { name: option }).click();
}

test.beforeAll(async ({ request }) => {
  for (let n = LONG_TICKETS - 1; n >= 0; n--) {
    const data = { title: `Long description ${String(n)}.`, description: description(n) };
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await request.post("/api/v1/workspaces/bench/tickets", { data, headers });
    await expect(response).toBeOK();
    long[n] = ((await response.json()) as { key: string }).key;
  }
});

test("download", async ({ browser }) => {
  console.log("| First page | Client KB | Stylesheet KB |\n|---|--:|--:|");
  for (const route of ["tickets", `tickets/${key(0)}`, "inbox", "audit"]) {
    const page = await visit(browser, route);
    const sizes = await page.evaluate(() => {
      const all = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
      const sent = (kind: RegExp) => all.filter(({ name }) => kind.test(name)).reduce((sum, file) => sum + file.encodedBodySize, 0);
      return [sent(/\/pkg\/.*\.(js|wasm|bin)$/), sent(/\/pkg\/.*\.css$/)];
    });
    console.log(`| ${route} | ${sizes.map((bytes) => (bytes / 1000).toFixed(0)).join(" | ")} |`);
    await page.close();
  }
});

test("navigation", async ({ browser }) => {
  console.log("| Action | Median ms | Slowest ms |\n|---|--:|--:|");
  const page = await visit(browser, "tickets");
  const follow = (name: string) => page.locator(".sidebar").getByRole("link", { name, exact: true }).click();
  await measure("Open a ticket of 3,000 lines", async (round) => {
    const ms = await time(page, () => row(page, key(round)).locator(".row-title").click(), heading(round));
    await page.goBack();
    return ms;
  });
  await measure("Go to the tree", async () => {
    await follow("Projects");
    return time(page, () => follow("Tickets"), { selector: `.row[data-key="${key(0)}"]` });
  });
  await measure("Go to the projects", async () => {
    await follow("Tickets");
    return time(page, () => follow("Projects"), { selector: "main table tbody tr" });
  });
  await measure("Switch to the board", async () => {
    await follow("Tickets");
    return time(page, () => page.getByRole("link", { name: "Board" }).click(), { selector: ".board .card" });
  });
});

test("edits", async ({ browser }) => {
  const page = await visit(browser, "tickets");
  await measure("Change a status in the tree", async (round) => {
    await button(row(page, key(0)), /^Status/).click();
    const selector = `[data-key="${key(0)}"] [aria-label="Status: ${status(round)}"]`;
    return time(page, () => choose(page, status(round)), { selector });
  });
  await row(page, key(1)).locator(".row-title").click();
  await measure("Change a status on a ticket of 3,000 lines", async (round) => {
    await button(rail(page), /^Status/).click();
    return time(page, () => choose(page, status(round)), { selector: `.rail [aria-label="Status: ${status(round)}"]` });
  });
  await measure("Save its title", async (round) => {
    const text = `Renamed ${String(round)}.`;
    await button(page, "Edit title").click();
    await page.getByLabel("Title", { exact: true }).fill(text);
    return time(page, () => page.keyboard.press("Enter"), { selector: ".editable:not([hidden]) h1", text });
  });
});

test("another browser", async ({ browser }) => {
  const actor = await visit(browser, `tickets/${key(2)}`);
  const watched = [
    ["Another browser's change, in the tree", "tickets", `[data-key="${key(2)}"]`],
    ["Another browser's change, on a ticket of 3,000 lines", `tickets/${key(2)}`, ".rail"],
  ] as const;
  for (const [name, route, place] of watched) {
    const watcher = await visit(browser, route);
    await measure(name, async (round) => {
      await button(rail(actor), /^Status/).click();
      const selector = `${place} [aria-label="Status: ${status(round)}"]`;
      return time(actor, () => choose(actor, status(round)), { selector }, watcher);
    });
    await watcher.close();
  }
});
