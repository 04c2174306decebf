import { hold } from "../support/gate.ts";
import { button, expect, field, open, pick, rail, row, test } from "../support/visitor.ts";

test("two tabs conflict over a description, and neither text is lost", async ({ page, context, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Shared", description: "Original" });
  const other = await context.newPage();
  for (const tab of [page, other]) await open(tab, "tickets/ACME-1");
  for (const [tab, text] of [[page, "Mine"], [other, "Theirs"]] as const) {
    await button(tab, "Edit description").click();
    await tab.getByLabel("Description", { exact: true }).fill(text);
  }
  await button(other, "Save").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText("edited the description");

  expectedErrors.push(/409/);
  await button(page, "Save").click();
  await expect(page.getByRole("group", { name: "Their version" })).toContainText("Theirs");
  await expect(page.getByLabel("Description", { exact: true })).toHaveValue("Mine");

  await page.getByLabel("Description", { exact: true }).fill("Theirs and mine");
  await button(page, "Save mine").click();
  await expect(other.getByText("Theirs and mine")).toBeVisible();
});

test("a change in one tab shows in another, which keeps what is being typed", async ({ page, context, api }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");
  await field(page, "Comment").fill("Half a thought");

  const other = await context.newPage();
  await open(other, "tickets");
  await pick(button(row(other, "ACME-1"), /^Status/), "Blocked");
  await expect(button(rail(page), "Status: Blocked")).toBeVisible();
  await expect(field(page, "Comment")).toHaveValue("Half a thought");
});

test("a change made while the connection was down shows once it is back", async ({ page, api, server, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Before" });
  await open(page, "tickets");

  expectedErrors.push(/net::ERR_/);
  await server.stop();
  server.command(["admin", "seed", "--workspace", "acme", "--tickets", "1"]);
  await server.start();
  await expect(row(page, "ACME-2")).toBeVisible();
  await api("POST", "/tickets", { title: "After" });
  await expect(row(page, "ACME-3")).toContainText("After");
});

test("a page reads again only what an event touches, one read at a time, and no comment twice", async ({ page, api }) => {
  for (const title of ["Open", "Other"]) await api("POST", "/tickets", { title });
  const comment = (key: string, content: string) => api("POST", `/tickets/${key}/comments`, { content });
  await open(page, "tickets/ACME-1");
  await comment("ACME-1", "First words");
  await expect(page.getByText("First words")).toBeVisible();
  // A person's comment may concern the inbox, so the frame's read shows that its event, and all before it, have come.
  const heard = (key: string, content: string) => Promise.all([page.waitForResponse("**/fn/frame"), comment(key, content)]);
  for (const words of ["Until", "all", "is quiet"]) await heard("ACME-2", words);

  const reads: string[] = [];
  page.on("request", (request) => reads.push(new URL(request.url()).pathname));
  const gate = await hold(page, "answers", "**/fn/ticket");
  await api("PATCH", "/tickets/ACME-2", { title: "Renamed" });
  await heard("ACME-2", "Elsewhere");
  expect(reads).not.toContain("/fn/ticket");

  for (const words of ["Second", "Third", "Fourth"]) await heard("ACME-1", words);
  await gate.reached;
  expect(reads.filter((read) => read === "/fn/ticket")).toHaveLength(1);
  const answer = page.waitForResponse("**/fn/ticket");
  gate.open();
  expect(await (await answer).text()).not.toContain("First words");
  await expect(page.getByRole("region", { name: "Activity" })).toContainText(/First words.*Fourth/s);
});

test("seven windows share one stream, which another takes over", async ({ page, context, api }) => {
  await open(page, "settings/tokens");
  const windows = [];
  while (windows.length < 6) windows.push(await context.newPage());
  for (const window of windows) await open(window, "tickets");
  await api("POST", "/tickets", { title: "For all" });
  for (const window of windows) await expect(row(window, "ACME-1")).toBeVisible();
  await page.close();
  await api("POST", "/tickets", { title: "For the rest" });
  for (const window of windows) await expect(row(window, "ACME-2")).toBeVisible();
});

test("a read that the server turns down is said, and a restored blocker shows again", async ({ page, api, expectedErrors }) => {
  for (const title of ["Blocked", "Blocker"]) await api("POST", "/tickets", { title });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-1" });
  await api("DELETE", "/tickets/ACME-2");
  await open(page, "tickets/ACME-1");

  expectedErrors.push(/503/);
  const json = { code: "unavailable", detail: "Reading this took too long." };
  await page.route("**/fn/ticket", (route) => route.fulfill({ status: 503, json }));
  await api("POST", "/tickets/ACME-2/restore");
  await expect(page.getByText(json.detail)).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
  await expect(rail(page)).toContainText("Blocker", { timeout: 20_000 });
  await expect(page.getByText(json.detail)).toBeHidden();
});
