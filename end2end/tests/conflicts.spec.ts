// Two people edit one thing, and neither erases what the other saved.

import type { Page } from "@playwright/test";
import { hold } from "../support/gate.ts";
import { inspect } from "../support/inspection.ts";
import { button, choose, expect, field, open, press, rail, signIn, test, toasts } from "../support/visitor.ts";

interface Editable {
  /** What makes it, besides its name. */
  made: object;
  page: (id: string) => string;
  /** The button that opens its form, unless its page is the form. */
  edit?: string;
  save: string;
  /** A colleague's change to another field than the name. */
  other: object;
}

const EDITABLE: Record<string, Editable> = {
  project: { made: {}, page: (id) => `projects/${id}`, edit: "Edit", save: "Save", other: { description: "Theirs" } },
  pipeline: {
    made: { trigger: "TicketCompleted", steps: [{ type: "message", content: "Hello" }] },
    page: (id) => `automation/pipelines/${id}`,
    save: "Save pipeline",
    other: { steps: [{ type: "message", content: "Theirs" }] },
  },
  team: { made: { leader: "lead" }, page: () => "automation/teams", edit: "Edit", save: "Save team", other: { protocol: "Theirs" } },
  view: { made: { query: "status=open" }, page: (id) => `tickets?status=open&view=${id}`, edit: "Edit view", save: "Save", other: { shared: true } },
  agent: { made: {}, page: () => "agents", edit: "Edit", save: "Save", other: { max_parallel: 7 } },
  webhook: {
    made: { url: "http://127.0.0.1:1/hook", kinds: ["TicketCancelled"] },
    page: () => "automation/webhooks",
    edit: "Edit",
    save: "Save webhook",
    other: { kinds: ["TicketCreated"] },
  },
};

const side = (page: Page, whose: "Their" | "Your") => page.getByRole("group", { name: `${whose} version` });

for (const [kind, { made, page: address, edit, save, other }] of Object.entries(EDITABLE)) {
  test(`the ${kind} form shows a conflict, keeps theirs or saves mine, and leaves other fields alone`, async ({ page, api, expectedErrors }) => {
    expectedErrors.push(/409/);
    if (kind === "team") await api("POST", "/agents", { name: "lead" });
    const { id } = await api("POST", `/${kind}s`, { name: "original", ...made });
    const route = `/${kind}s/${String(id)}`;
    const stored = async () => ((await api("GET", `/${kind}s`)).items as Record<string, unknown>[]).find((it) => it.id === id);
    const saveAfter = async (theirs: object, from: string, name: string) => {
      await (edit ? button(page, edit).click() : open(page, address(String(id))));
      await expect(field(page, "Name")).toHaveValue(from);
      await field(page, "Name").fill(name);
      await api("PATCH", route, theirs);
      await button(page, save).click();
    };
    await open(page, address(String(id)));

    await saveAfter({ name: "theirs" }, "original", "mine");
    await expect(side(page, "Their")).toContainText("theirs");
    await expect(side(page, "Your")).toContainText("mine");
    await expect(field(page, "Name")).toHaveValue("mine");
    await expect(button(page, "Keep theirs")).toBeInViewport();
    await inspect(page, `${kind} conflict`);
    await button(page, "Keep theirs").click();
    await expect(side(page, "Their")).toBeHidden();
    await expect(page.getByRole("main")).toContainText("theirs");

    await saveAfter({ name: "again" }, "theirs", "mine");
    await expect(side(page, "Their")).toContainText("again");
    await field(page, "Name").fill("merged");
    await button(page, "Save mine").click();
    await expect(page.getByRole("main")).toContainText("merged");
    await expect(side(page, "Their")).toBeHidden();

    await saveAfter(other, "merged", "last");
    await expect.poll(stored).toMatchObject({ name: "last", ...other });
  });
}

test("a conflict over a pipeline's steps shows, and names their agents", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/409/);
  await api("POST", "/agents", { name: "scribe" });
  const steps = (description: string) => Array.from({ length: 4 }, () => ({ type: "dispatch", agent: "scribe", description }));
  const { id } = await api("POST", "/pipelines", { name: "Notes", trigger: "TicketCompleted", steps: steps("Original") });
  await open(page, `automation/pipelines/${String(id)}`);
  await page.getByRole("listitem", { name: "Step 4" }).getByRole("textbox").fill("Mine");
  await api("PATCH", `/pipelines/${String(id)}`, { steps: steps("Theirs") });
  await button(page, "Save pipeline").click();
  await expect(side(page, "Their")).toContainText("Theirs");
  await expect.soft(side(page, "Their")).toBeInViewport();
  await expect(side(page, "Your")).toContainText("scribe");
});

test("updating a view's filters asks before it replaces a colleague's", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/409/);
  await api("POST", "/tickets", { title: "Crash", labels: ["bug"] });
  const { id } = await api("POST", "/views", { name: "Ours", query: "status=open", shared: true });
  await open(page, `tickets?status=open&view=${String(id)}`);
  await page.getByLabel("Label", { exact: true }).selectOption("bug");
  await expect(button(page, "Update view")).toBeVisible();
  await api("PATCH", `/views/${String(id)}`, { query: "status=done" });
  await button(page, "Update view").click();
  await expect(toasts(page)).toContainText("Someone else has updated this view.");
  expect(await api("GET", "/views")).toMatchObject({ items: [{ query: "status=done" }] });
  await button(page, "Save mine").click();
  await expect.poll(() => api("GET", "/views")).toMatchObject({ items: [{ query: expect.stringContaining("label=bug") }] });
});

test("two people's label pickers add up, and so does an undo", async ({ page, api, server, browser, baseURL }) => {
  await api("POST", "/tickets", { title: "Shared", labels: ["stale"] });
  const labels = async () => ((await api("GET", "/tickets/ACME-1")).labels as string[]).sort();
  const other = await (await browser.newContext({ baseURL })).newPage();
  await signIn(other, server.createUser("Member", "member"));
  for (const tab of [page, other]) await open(tab, "tickets/ACME-1");

  const gate = await hold(page, "requests");
  await press(page, "l");
  await choose(page, "mine");
  await gate.reached;
  for (const label of ["theirs", "stale"]) {
    await press(other, "l");
    await choose(other, label);
    await press(other, "Escape");
  }
  await expect.poll(labels).toEqual(["theirs"]);
  gate.open();
  await expect.poll(labels).toEqual(["mine", "theirs"]);
  for (const tab of [page, other]) await expect(button(rail(tab), /^Labels/)).toHaveText(/mine\s*theirs|theirs\s*mine/);
  await expect(page.getByRole("alert")).toHaveCount(0);

  await press(page, "Escape", "z");
  await expect.poll(labels).toEqual(["theirs"]);
  await other.context().close();
});
