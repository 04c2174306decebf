// From a ticket to merged code, with the real opencode, a scripted model, a real Gitea and a browser.

import type { Page } from "@playwright/test";
import { type Chat, type Move, opencode } from "../coding/opencode.ts";
import { type Workshop, workshop } from "../coding/workshop.ts";
import { photograph } from "../support/inspection.ts";
import { button, expect, hydrated, open, region, reload } from "../support/visitor.ts";
import { WEBHOOK_SECRET, test as base } from "../trackers/fixtures.ts";
import { type Gitea, gitea } from "../trackers/gitea.ts";

const test = base.extend<{ shop: Workshop; gitea: Gitea }>({ shop: workshop, gitea: [gitea, { timeout: 180_000 }] });
/** Each start of opencode takes many seconds of a core. */
const SLOW = { timeout: 120_000 };

const GREETING = "def greet(name):\n    return 'Hello ' + name\n";
const COMMAND = String.raw`printf '\033[32m%s\033[0m\n' "$(wc -l <greet.py) lines"`;
const write = (filePath: string, content: string): Move => ["write", { filePath, content }];
/** The moves of each turn, by words that only its prompt has. */
const SCRIPT: Record<string, Move[]> = {
  "greet.py:2": [write("greet.py", GREETING.replace("Hello ", "Hello, ")), "Added the comma."],
  "Ticket ACME-1": [write("greet.py", GREETING), ["bash", { command: COMMAND, description: "Count the lines" }], "Added `greet`."],
  "Ticket ACME-2": [["baton_list_tickets", {}], write("LICENSE", "MIT\n"), "Added a licence."],
  "Ticket ACME-3": [["read", { filePath: "greet.py" }], "Read it."],
};

/** The model answers neither of the first two tickets until both have asked. */
function scriptedModel(heard: Chat[]): (chat: Chat) => Promise<Move> {
  const asking = new Set<string>();
  return async (chat) => {
    heard.push(chat);
    const last = chat.messages.findLastIndex(({ role }) => role === "user");
    const [words = "", moves = []] = Object.entries(SCRIPT).find(([words]) => JSON.stringify(chat.messages[last]).includes(words)) ?? [];
    asking.add(words);
    await expect.poll(() => asking.size, SLOW).toBeGreaterThan(1);
    return moves[chat.messages.slice(last).filter(({ role }) => role === "tool").length] ?? "Lost.";
  };
}

async function seeChanges(page: Page): Promise<void> {
  await open(page, "tickets/ACME-1");
  await page.getByRole("link", { name: "See the changes" }).click();
}

test("opencode does two tickets at once, a person reviews one, and its pull request is merged", async ({ page, server, api, connect, shop, gitea }) => {
  test.skip(process.platform !== "linux", "A real agent runs only in a network namespace.");
  test.setTimeout(480_000);
  shop.git("remote", "add", "origin", gitea.remote());
  shop.git("push", "origin", "main");
  const { hook, sync } = await connect("gitea", gitea, { sync_issues: false, merges: true });
  await gitea.repository("POST", "/hooks", { type: "gitea", active: true, events: ["pull_request"], config: { url: hook, content_type: "json", secret: WEBHOOK_SECRET } });
  await gitea.repository("POST", "/issues", { title: "Not for Baton" });
  const heard: Chat[] = [];
  await shop.start(["--acp", "--allow", "edit", "--push", "--parallel", "2", "--check", "test -s README.md"], await opencode(shop.folder, server.url, scriptedModel(heard)));

  const [greeting, licence] = [await shop.give(["It says hello."], {}, "Greet the shopper"), await shop.give([], {}, "Add a licence")];
  await api("POST", "/tickets", { title: "Use the greeting" });
  await api("POST", "/tickets/ACME-1/links", { type: "blocks", target: "ACME-3" });
  const dependent = await shop.dispatch("ACME-3", { when: "ready" });

  await test.step("a person allows a command, and reads the transcript and the cost", async () => {
    await open(page, "inbox");
    await expect(page.locator(".permission pre")).toHaveText(COMMAND, SLOW);
    await photograph(page, "permission");
    await page.getByRole("link", { name: /^Permission needed/ }).click();
    await button(page, "Allow once").click();
    const transcript = region(page, "Transcript");
    await expect(transcript).toContainText("Added greet.", SLOW);
    await transcript.locator("details").filter({ hasText: "2 lines" }).locator("summary").click();
    await expect(transcript.locator(".color-green")).toHaveText("2 lines");
    await shop.until(greeting, { status: "completed", cost_cents: 14 });
    await expect(page.getByRole("complementary", { name: "Properties" })).toContainText("$0.14");
    await photograph(page, "transcript");
  });

  await test.step("each ticket gets one pull request", async () => {
    await shop.until(licence, { status: "completed" }, SLOW.timeout);
    expect(await shop.transcript(licence)).toContain("Greet the shopper");
    for (const key of ["ACME-1", "ACME-2"]) await shop.until(`/tickets/${key}/pull-requests`, { items: [{ state: "open" }] });
  });

  await test.step("a comment on a line goes to the same conversation", async () => {
    await seeChanges(page);
    await expect(page.getByText("Check passed")).toBeVisible();
    await page.locator("ins[data-line='2']").click({ position: { x: 30, y: 10 } });
    await page.getByRole("dialog").getByLabel("Comment", { exact: true }).fill("A comma is missing.");
    await button(page, "Add comment").click();
    await reload(page);
    await expect(page.locator("ins[data-line='2'] + .line-comment")).toHaveText("A comma is missing.");
    await photograph(page, "review");
    await button(page, "Request changes").click();
    await button(page, "Send back").click();
    await page.getByRole("link", { name: "There is later work" }).click(SLOW);
    await expect(page.locator("ins[data-line='2']")).toContainText("'Hello, '");
    expect(JSON.stringify(heard.at(-1))).toMatch(/Count the lines.*A comma is missing/);
  });

  await test.step("approving merges it, and the dependent starts from the merged code", async () => {
    const { change } = (await api("GET", await shop.latestRun("ACME-1"))) as { change: { branch: { commit: string } } };
    await gitea.repository("POST", `/statuses/${change.branch.commit}`, { state: "success", context: "ci" });
    await button(page, "Approve").click();
    await expect(page.getByText("Merged into main.")).toBeVisible(SLOW);
    await open(page, "tickets/ACME-1");
    await expect(region(page, "Pull requests")).toContainText("MergedChecks passing");
    await photograph(page, "merged");
    await shop.until(dependent, { status: "completed" }, SLOW.timeout);
    expect(await shop.transcript(dependent)).toContain("'Hello, '");
    expect(shop.worktrees()).not.toContain("ACME-1");
  });

  await test.step("one that is closed unmerged goes to a person", async () => {
    const [url = ""] = (await api("GET", "/tickets/ACME-2")).linked_prs as string[];
    await gitea.repository("PATCH", `/pulls/${url.split("/").at(-1) ?? ""}`, { state: "closed" });
    expect(await sync()).toBeNull();
    expect((await api("GET", "/inbox")).items).toContainEqual(expect.objectContaining({ kind: "unmerged", ticket: "ACME-2" }));
    expect(await gitea.repository("GET", "/pulls?state=all&page=2")).toEqual([]);
    expect((await api("GET", "/tickets")).items).toHaveLength(3);
  });
});

test("a large file and a binary one come folded, and a large one opens whole", async ({ page, shop }) => {
  await shop.start([], ["sh", "-c", String.raw`seq -f 'line %g of a long file' 10000 >long.txt; printf '\0' >blob; echo '<b>' >short.txt`]);
  const run = await shop.give([]);
  await shop.until(run, { status: "completed" });
  await page.goto(`/w/acme${run}/diff`);
  await hydrated(page);
  await expect(page.locator(".diff-line")).toHaveText(["<b>"]);
  await page.getByText("long.txt").click();
  await expect(page.locator("[data-line='10000']")).toHaveText("line 10000 of a long file");
  await page.getByText("blob").click();
  await expect(page.getByText("It is not text")).toBeVisible();
});

test.describe("the demo", () => {
  test.use({ serveOptions: ["--demo"] });

  test("has a diff and a transcript, which say that they are scripted", async ({ page, server }) => {
    await page.goto(server.entryLink ?? "");
    await hydrated(page);
    await page.getByRole("link", { name: "Inbox" }).click();
    await page.getByRole("link", { name: "See the changes" }).first().click(SLOW);
    await expect(page.locator("ins").first()).toContainText("Scripted demo data");
    await photograph(page, "demo");
    await page.getByRole("link", { name: "Transcript" }).click();
    await expect(region(page, "Transcript")).toContainText("This transcript is scripted.");
  });
});
