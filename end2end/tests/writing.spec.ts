import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { button, expect, field, open, pick, rail, region, reload, signIn, test } from "../support/visitor.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

function task(page: Page, name: string): Locator {
  return page.getByRole("checkbox", { name, exact: true });
}

/** Pastes or drops a file, whose content is base64 or a number of empty bytes. */
async function give(target: Locator, how: "paste" | "drop", name: string, type: string, content: string | number) {
  await target.evaluate(
    (element, { how, name, type, content }) => {
      const bytes = typeof content === "number" ? new Uint8Array(content) : Uint8Array.from(atob(content), (c) => c.charCodeAt(0));
      const data = new DataTransfer();
      data.items.add(new File([bytes], name, { type }));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options));
    },
    { how, name, type, content },
  );
}

test("a description completes names and keys, and is previewed before it is saved", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Retry payments" });
  await api("POST", "/tickets", { title: "Second" });
  await open(page, "tickets/ACME-2");
  await button(page, "Edit description").click();
  const text = field(page, "Description");
  await text.pressSequentially("/as");
  await expect(page.getByRole("listbox")).toHaveCount(0);
  await text.fill("**Ask** @own");
  await text.press("Tab");
  await text.pressSequentially("about #retry");
  await page.getByRole("option", { name: "Retry payments" }).click();
  await expect(text).toHaveValue("**Ask** @Owner about ACME-1 ");

  await button(page.getByRole("form", { name: "Edit text" }), "Preview").click();
  await expect(region(page, "Preview").locator("strong")).toHaveText("Ask");
  await page.keyboard.press("Control+Enter");
  await expect(button(page, "Edit description")).toBeFocused();
  await page.getByRole("link", { name: "ACME-1" }).click();
  await expect(page.getByRole("heading", { name: "Retry payments" })).toBeVisible();
});

test("a pasted image shows inline, and a dropped or picked file is a download", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Files" });
  await open(page, "tickets/ACME-1");
  const text = field(page, "Comment");
  await text.fill("See");
  await give(text, "paste", "shot.png", "image/png", PNG);
  await give(text, "drop", "logo.svg", "image/svg+xml", btoa("<svg/>"));
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles({ name: "a&b.html", mimeType: "text/html", buffer: Buffer.from("<p>Hi") });
  await expect(text).toHaveValue(/^See\n!\[shot.png]\(\S+\)\n\[logo.svg]\(\S+\)\n\[a\\&b.html]\(\S+\)\n$/);
  await button(page, "Comment").click();

  const activity = region(page, "Activity");
  await expect(activity.getByRole("img", { name: "shot.png" })).toHaveJSProperty("naturalWidth", 1);
  await expect(activity.locator("img")).toHaveCount(1);
  const download = page.waitForEvent("download");
  await activity.getByRole("link", { name: "a&b.html" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("<p>Hi");
});

test("a text waits for its uploads, and a file over the limit is refused by name", async ({ page, api }) => {
  await api("POST", "/channels", { name: "releases" });
  await open(page, "channels/releases");
  const text = field(page, "Message");
  await give(text, "drop", "film.mov", "video/quicktime", 100 * 1024 * 1024 + 1);
  await expect(page.getByRole("alert")).toContainText(/film.mov was not attached.*the limit is 100 MB/);
  await expect(text).toHaveValue(/^\s*$/);

  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/attachments?*", (route) => released.then(() => route.continue()));
  await give(text, "paste", "shot.png", "image/png", PNG);
  await text.press("Enter");
  await expect(text).toHaveJSProperty("validationMessage", "A file is still being uploaded. Wait for it, then send.");
  await text.pressSequentially("Typed");
  release();
  await expect(text).toHaveValue(/!\[shot.png]/);
  await page.keyboard.type(" meanwhile");
  await text.press("Enter");
  await expect(region(page, "Activity").getByRole("listitem")).toContainText(["created", "Typed meanwhile"]);
  await expect(region(page, "Activity")).not.toContainText("Uploading");
});

test("a draft belongs to one person and place, and ends on sending or signing out", async ({ page, api, server, owner }) => {
  await api("POST", "/tickets", { title: "One" });
  await api("POST", "/tickets", { title: "Two" });
  const text = field(page, "Comment");
  await open(page, "tickets/ACME-1");
  await text.fill("For one");
  await open(page, "tickets/ACME-2");
  await expect(text).toHaveValue("");
  await text.fill("For two");
  await reload(page);
  await expect(text).toHaveValue("For two");
  await button(page, "Comment").click();
  await expect(text).toHaveValue("");
  await reload(page);
  await expect(text).toHaveValue("");

  // An open page navigates by itself when its session ends, which would abort the test's own navigation.
  await page.goto("about:blank");
  await signIn(page, server.createUser("Member", "member"));
  await open(page, "tickets/ACME-1");
  await expect(text).toHaveValue("");
  await page.goto("about:blank");
  await signIn(page, owner);
  await open(page, "tickets/ACME-1");
  await expect(text).toHaveValue("For one");
  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/login/);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("For one");
});

test("a restored description still meets its conflict, and cancelling ends the draft", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Shared", description: "Original" });
  await open(page, "tickets/ACME-1");
  await button(page, "Edit description").click();
  await field(page, "Description").fill("Mine");
  await api("PATCH", "/tickets/ACME-1", { description: "Theirs" });

  expectedErrors.push(/409/);
  for (const attempt of ["first", "second"]) {
    await reload(page);
    await expect(field(page, "Description")).toHaveValue("Mine");
    await button(page, "Save").click();
    await expect(page.getByRole("group", { name: "Their version" }), attempt).toContainText("Theirs");
  }
  await button(page, "Keep theirs").click();
  await reload(page);
  await button(page, "Edit description").click();
  await expect(field(page, "Description")).toHaveValue("Theirs");
});

test("a task is ticked in place, and a refused tick is taken back", async ({ page, api, server, expectedErrors }) => {
  const text = (inner: string) => `~~~\n- [ ] Inner\n~~~\n\n- [ ] Outer\n  - [${inner}] Inner`;
  await api("POST", "/tickets", { title: "Tasks", description: text(" ") });
  await open(page, "tickets/ACME-1");
  await task(page, "Inner").press("Space");
  await expect(region(page, "Activity")).toContainText("edited the description");
  await expect(task(page, "Inner")).toBeFocused();
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ description: text("x") });
  await api("PATCH", "/tickets/ACME-1", { description: text(" ") });
  await expect(task(page, "Inner")).not.toBeChecked();

  expectedErrors.push(/409/);
  await page.route("**/fn/tick", async (route) => {
    await expect(task(page, "Outer")).toBeChecked();
    await api("PATCH", "/tickets/ACME-1", { description: "- [ ] Another" });
    await route.continue();
  });
  await task(page, "Outer").click();
  await expect(page.getByRole("alert")).toContainText("your tick was not saved");
  await expect(task(page, "Another")).not.toBeChecked();

  await signIn(page, server.createUser("Viewer", "viewer"));
  await open(page, "tickets/ACME-1");
  await expect(task(page, "Another")).toBeDisabled();
});

test("only one's own comment can be edited and ticked, and it is then marked", async ({ page, api, server }) => {
  await api("POST", "/tickets", { title: "Talk" });
  await server.rest(server.createUser("Member", "member"), "POST", "/tickets/ACME-1/comments", { content: "- [ ] Theirs" });
  await api("POST", "/tickets/ACME-1/comments", { content: "Frist" });
  await open(page, "tickets/ACME-1");
  await expect(task(page, "Theirs")).toBeDisabled();

  await button(page, "Edit your text").click();
  await expect(field(page, "New text")).toHaveValue("Frist");
  await field(page, "New text").fill("- [ ] First");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    expect((await new AxeBuilder({ page }).include(".activity").analyze()).violations).toEqual([]);
  }
  await page.keyboard.press("Control+Enter");
  await task(page, "First").check();
  await expect(page.locator(".comment")).toHaveText([/^(?!.*edited)/s, /edited/]);
  await expect.poll(() => api("GET", "/tickets/ACME-1/comments")).toHaveProperty("items.1.content", "- [x] First");
});

test("the create form suggests similar tickets, keeps its draft, and does not wait for the search", async ({ page, api }) => {
  for (const title of ["Retry failed payments", "Payment page is slow", "Unrelated"]) await api("POST", "/tickets", { title });
  await open(page, "tickets/new");
  await field(page, "Title").fill("The payment retries fail");
  await field(page, "Description").fill("Since Monday");
  const similar = region(page, "Similar tickets").getByRole("link");
  await expect(similar).toHaveText([/ACME-1/, /ACME-2/]);

  await page.route("**/fn/similar", () => {});
  await reload(page);
  await expect(field(page, "Title")).toHaveValue("The payment retries fail");
  await button(page, "Create ticket").click();
  await expect(page).toHaveURL(/ACME-4/);
  expect(await api("GET", "/tickets/ACME-4")).toMatchObject({ description: "Since Monday" });
  await open(page, "tickets/new");
  await expect(field(page, "Title")).toHaveValue("");
  await expect(field(page, "Description")).toHaveValue("");
});

test("a long description keeps its markup through a tick and another edit", async ({ page, api }) => {
  const description = Array.from({ length: 3000 }, (_, line) => `- [ ] Step ${String(line)}`).join("\n");
  await api("POST", "/tickets", { title: "Long", description });
  await open(page, "tickets/ACME-1");
  const last = await page.locator("[aria-label='Step 2999']").elementHandle();
  await last.evaluate((box: HTMLElement) => { box.click(); });
  await pick(button(rail(page), /^Priority/), "Urgent");
  await expect(region(page, "Activity")).toContainText(/edited the description.*Urgent/s);
  expect(await last.evaluate((box: HTMLInputElement) => box.isConnected && box.checked)).toBe(true);
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ description: description.replace("[ ] Step 2999", "[x] Step 2999") });
});
