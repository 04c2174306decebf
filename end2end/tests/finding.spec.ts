// Typing finds what was meant, and text means what it looks like.

import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { hold } from "../support/gate.ts";
import { photograph } from "../support/inspection.ts";
import type { Server, User } from "../support/server.ts";
import { button, choose, expect, field, open, press, rail, region, row, test } from "../support/visitor.ts";

const title = (page: Page, key: string): Locator => row(page, key).locator(".row-title");
const titles = (within: Page | Locator): Locator => within.locator(".row-title");
const search = (page: Page): Locator => page.getByLabel("Search tickets");
const options = (page: Page): Locator => page.getByRole("listbox").getByRole("option");
const heading = (page: Page, name: string): Locator => page.getByRole("heading", { level: 1, name, exact: true });

/** A member whose address starts with `user`. */
async function join(server: Server, user: string, name: string): Promise<User> {
  const member = server.createUser(user, "member");
  await server.rest(member, "PATCH", "/me", { name });
  return member;
}

/** Imports tickets in one go. They are numbered in the order of the file. */
function bring(server: Server, content: string): void {
  const file = path.join(server.data, "tickets");
  writeFileSync(file, content);
  server.command(["import", file, "--workspace", "acme"]);
}

const csv = (head: string, count: number, line: (number: string) => string): string =>
  [head, ...Array.from({ length: count }, (_, index) => line(String(index + 1)))].join("\n");

test("pickers, completion and the palette put the closest first, whatever its case and accents", async ({ page, api, server }) => {
  for (const [user, name] of Object.entries({ ned: "Ned", zoe: "Zoë Éclair", sam1: "Sam Lee", sam2: "Sam Lee" })) await join(server, user, name);
  await api("POST", "/tickets", { title: "Labelled", labels: ["build", "web-ui", "uikit", "UI", "bug", "story"] });
  await api("POST", "/tickets", { title: "Plain" });
  for (const name of ["Decaf", "Café crawl", "Café"]) await api("POST", "/projects", { name });
  await open(page, "tickets/ACME-2");

  await press(page, "l");
  const typed = page.getByRole("dialog").getByRole("combobox");
  await typed.fill("ui");
  await expect(options(page)).toHaveText(["UI", "uikit", "web-ui", "build"]);
  await press(page, "Enter");
  await expect(typed).toHaveValue("");
  for (const label of ["bug", "story"]) await choose(page, label);
  await press(page, "Escape");
  await expect.poll(async () => ((await api("GET", "/tickets/ACME-2")).labels as string[]).sort()).toEqual(["UI", "bug", "story"]);

  // "Unassigned" holds both "ned" and "s".
  for (const [text, name] of Object.entries({ ned: "Ned", "zoe ecl": "Zoë Éclair", s: "Sam Lee", me: "Owner", unass: "Unassigned" })) {
    await press(page, "a");
    await choose(page, text);
    await expect(button(rail(page), `Assignee: ${name}`)).toBeVisible();
  }
  await press(page, "a");
  await photograph(page, "assignee picker");
  await typed.fill("sam");
  await expect(options(page)).toHaveText([/Sam Lee \(sam\d@example.com\)/, /Sam Lee \(sam\d@example.com\)/]);
  expect(await options(page).locator(".truncate").evaluateAll((labels) => labels.map((it) => it.scrollWidth - it.clientWidth))).toEqual([0, 0]);
  await photograph(page, "namesakes");
  await press(page, "Escape");

  await field(page, "Comment").pressSequentially("@sam");
  await expect(options(page)).toHaveText([/@sam\d.*@example.com/, /@sam\d.*@example.com/]);
  await field(page, "Comment").fill("@ZOE");
  await expect(options(page)).toHaveText([/Zoë Éclair/]);
  await field(page, "Comment").fill("");

  await press(page, "Escape", "Control+k");
  await typed.fill("caf");
  await expect(options(page)).toHaveText([/Café/, /Café/, /Decaf/]);
  await typed.fill("");
  await choose(page, "cafe");
  await expect(heading(page, "Café")).toBeVisible();
});

test("a number or the start of a word finds its ticket, and a number in a text stays as it was typed", async ({ page, api, server }) => {
  await api("POST", "/tickets", { title: "Checkout fails in Safari" });
  await api("POST", "/tickets", { title: "Crash", description: "NullPointerException; authentication fails" });
  await api("POST", "/tickets", { title: "Raise the limit to 120" });
  bring(server, csv("Title", 9, (number) => (number === "9" ? "Twelfth" : "Filler")));
  await open(page, "tickets?layout=list");
  const found = [["12", "Twelfth"], ["Checkout Sa", "Checkout fails in Safari"], ["#12", "Twelfth"], ["auth", "Crash"]] as const;
  for (const [text, name] of found) {
    await search(page).fill(text);
    await expect(titles(page), text).toHaveText([name]);
  }
  await press(page, "Control+k");
  for (const [text, name] of found) {
    await page.getByRole("dialog").getByRole("combobox").fill(text);
    await expect(options(page).first(), text).toContainText(name);
  }

  await open(page, "tickets/ACME-1");
  const comment = field(page, "Comment");
  await comment.pressSequentially("Fixed in #12");
  await expect(options(page)).toHaveText([/Twelfth/]);
  await press(page, "Enter");
  await comment.pressSequentially("See #12");
  await expect(options(page)).toHaveText([/Twelfth/]);
  await press(page, "Tab");
  await expect(comment).toHaveValue("Fixed in #12\nSee ACME-12 ");
});

test("in the tree, a search, the down arrow and Enter open the match, and the field follows the address", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Launch" });
  for (const name of ["Payments", "Refunds"]) await api("POST", "/tickets", { title: name, parent: "ACME-1" });
  await api("POST", "/tickets", { title: "Unrelated" });
  await open(page, "tickets");

  await search(page).fill("payments");
  await expect(titles(page)).toHaveText(["Launch", "Payments"]);
  await button(page, "Sub-tickets of ACME-1").click();
  await expect(titles(page)).toHaveText(["Launch"]);
  await search(page).fill("refunds");
  await expect(titles(page)).toHaveText(["Launch", "Refunds"]);
  await press(page, "ArrowDown", "Enter");
  await expect(heading(page, "Refunds")).toBeVisible();

  await page.getByRole("navigation", { name: "Workspace" }).getByRole("link", { name: "Tickets", exact: true }).click();
  await expect(titles(page)).toHaveText(["Unrelated", "Launch"]);
  const gate = await hold(page, "answers", "**/fn/listing");
  await search(page).pressSequentially("paym");
  await press(page, "ArrowDown", "Enter");
  await gate.reached;
  gate.open();
  await expect(heading(page, "Payments")).toBeVisible();

  await page.goBack();
  await expect(search(page)).toHaveValue("paym");
  await page.getByRole("link", { name: "Clear filters" }).click();
  await expect(search(page)).toHaveValue("");
  await search(page).focus();
  await page.goBack();
  await expect(titles(page)).toHaveText(["Launch", "Payments"]);
  await expect(search(page)).toHaveValue("paym");
  await page.goForward();
  await expect(search(page)).toHaveValue("");
});

test("Escape and Back return to the row that was opened, far down a list or a filtered tree", async ({ page, api, server }) => {
  bring(server, csv("ID,Title,Parent", 160, (n) => (Number(n) % 2 ? `T-${n},Epic ${n},` : `T-${n},Needle ${n},T-${String(Number(n) - 1)}`)));
  await api("POST", "/tickets", { title: "Made here" });
  const ways = { Escape: () => press(page, "Escape"), Back: () => page.goBack() };
  for (const view of ["tickets?layout=list", "tickets?q=needle"]) {
    await open(page, view);
    await expect(async () => {
      await titles(page).last().scrollIntoViewIfNeeded();
      await expect(row(page, "ACME-20")).toBeAttached({ timeout: 300 });
    }).toPass();
    for (const [way, goBack] of Object.entries(ways)) {
      await title(page, "ACME-20").click();
      await expect(heading(page, "Needle 20")).toBeVisible();
      await goBack();
      await expect(title(page, "ACME-20"), `${way} to ${view}`).toBeFocused();
      await expect(row(page, "ACME-20")).toBeInViewport();
      await expect(page).toHaveURL(`/w/acme/${view}`);
    }
  }
});

test("over a hundred sub-tickets stay unfolded when one comes or goes, and after a visit to one", async ({ page, api, server }) => {
  bring(server, csv("ID,Title,Parent", 121, (number) => `T-${number},Part ${number},${number === "1" ? "" : "T-1"}`));
  await open(page, "tickets/ACME-1");
  const children = titles(region(page, "Sub-tickets"));
  const unfold = async (rows: Locator, counts: number[]) => {
    for (const count of counts) {
      await button(page, "Show more sub-tickets").click();
      await expect(rows).toHaveCount(count);
    }
  };
  await unfold(children, [100, 120]);
  await button(page, "Add sub-ticket").click();
  await field(page, "Sub-ticket title").fill("One more");
  await press(page, "Enter");
  await expect(children).toHaveCount(121);
  await api("DELETE", "/tickets/ACME-50");
  await expect(row(page, "ACME-50")).toBeHidden();
  await expect(children).toHaveCount(120);

  await open(page, "tickets");
  await button(page, "Sub-tickets of ACME-1").click();
  await unfold(titles(page), [101, 121]);
  await api("POST", "/tickets", { title: "Another", parent: "ACME-1" });
  await expect(titles(page)).toHaveCount(122);
  const last = titles(page).last();
  const name = await last.innerText();
  await last.click();
  await expect(heading(page, name)).toBeVisible();
  await press(page, "Escape");
  await expect(page.getByRole("link", { name, exact: true })).toBeFocused();
  await expect(titles(page)).toHaveCount(122);
});

test("a mention is marked exactly if it tells someone, and addresses and keys link whole", async ({ page, api, server }) => {
  const mira = await join(server, "mholt", "Mira Holt");
  for (const user of ["Vale", "Reed"]) await join(server, user, `Jon ${user}`);
  const addresses = ["wiki/Mercury_(planet)", "file?key=ZGF0YQ==", "src/__main__.py", "guide", "说明"].map((it) => `https://example.org/${it}`);
  const description = [...addresses.slice(0, 3), `Guide:${addresses[3] ?? ""}.`, `参见：${addresses[4] ?? ""}。然后`, "ACME-2/ACME-3, 先做ACME-2的部分", "**警告：**不要删除。"];
  await api("POST", "/tickets", { title: "Links", description: description.join("\n\n") });
  for (const name of ["Told", "Untold"]) await api("POST", "/tickets", { title: name });
  for (const content of ["Thanks, @mira.", "麻烦@mholt确认", "cc @vale/@MiraHolt"]) await api("POST", "/tickets/ACME-2/comments", { content });
  const silent = ["`@mira`", "~~~\n@mira\n~~~", "Log:\n\n    @mira left", "https://example.org/?to=@mira", "@jon or @nobody"];
  await api("POST", "/tickets/ACME-3/comments", { content: silent.join("\n\n") });

  await open(page, "tickets/ACME-1");
  const text = page.locator("div.prose").first();
  await expect(text.getByRole("link")).toHaveText([...addresses, "ACME-2", "ACME-3", "ACME-2"]);
  for (const address of addresses) await expect(text.getByRole("link", { name: address })).toHaveAttribute("href", encodeURI(address));
  await expect(text.locator("strong")).toHaveText(["警告："]);
  await photograph(page, "links");

  await text.getByRole("link", { name: "ACME-2" }).first().click();
  const marked = region(page, "Activity").locator(".mention");
  await expect(marked).toHaveText(["@mira", "@mholt", "@vale", "@MiraHolt"]);
  await expect(marked.first()).not.toHaveCSS("background-color", "rgba(0, 0, 0, 0)");
  await photograph(page, "mentions");
  await open(page, "tickets/ACME-3");
  await expect(region(page, "Activity")).toContainText("@jon or @nobody");
  await expect(marked).toHaveCount(0);
  const inbox = JSON.stringify(await server.all(mira, "/inbox"));
  expect([inbox.includes("ACME-2"), inbox.includes("ACME-3")]).toEqual([true, false]);
});

test("an issue's HTML is rendered, code has colours, and a receipt's evidence has links", async ({ page, api, server, owner }) => {
  const body = [
    "<!-- Describe the fault -->\nIt began with #41, in a Vec<T>.",
    '<img width="300" alt="Screenshot" src="https://example.org/one.png" />',
    "![](https://example.org/two.png)",
    "<details><summary>Trace</summary>\n\nIt overflowed\n\n</details>",
    '```rust\n// Count them\nfn count() -> usize { "three".len() }\n```',
  ].join("\n\n");
  const issue = (number: number, title: string, body: string) => ({ number, title, body, state: "OPEN", url: `https://example.org/mill/app/issues/${String(number)}` });
  bring(server, JSON.stringify([issue(40, "Totals are wrong", body), issue(41, "Rounding changed", "")]));
  await open(page, "tickets");
  await page.getByRole("link", { name: "Totals are wrong" }).click();
  const text = page.locator("div.prose").first();
  await expect(text.getByRole("link")).toHaveText(["#41", "Screenshot", "https://example.org/two.png"]);
  await expect(text).toContainText("Vec<T>");
  await expect(text).not.toContainText(/Describe the fault|<img|<details/);
  await expect(text.getByText("It overflowed")).toBeHidden();
  await text.getByText("Trace").click();
  await expect(text.getByText("It overflowed")).toBeVisible();
  await expect(field(page, "Description")).toBeHidden();
  const colours = await text.locator("pre span").evaluateAll((spans) => spans.map((span) => getComputedStyle(span).color));
  expect(new Set(colours).size).toBeGreaterThan(2);
  await photograph(page, "issue");
  await text.getByRole("link", { name: "#41" }).click();
  await expect(heading(page, "Rounding changed")).toBeVisible();
  await open(page, `tickets?q=${encodeURIComponent("#41")}`);
  await expect(page.getByRole("link", { name: "Rounding changed" })).toBeVisible();

  const scout = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  const contract = { agent: "scout", task_id: "sums", task: "Fix the sums", acceptance_criteria: ["Tests pass"], deadline: "2h", priority: "high" };
  const { ticket } = await api("POST", "/handoffs", contract);
  await server.rest(scout, "POST", "/handoffs/sums/ack");
  await server.rest(scout, "POST", "/handoffs/sums/receipt", { result: "Fixed", evidence: [`See https://example.org/runs/7 and ${String(ticket)}.`] });
  await open(page, `tickets/${String(ticket)}`);
  await expect(region(page, "Handoff").getByRole("table").getByRole("link")).toHaveText(["https://example.org/runs/7", String(ticket)]);
  await photograph(page, "evidence");
});
