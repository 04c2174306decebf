// No text becomes markup, and every field gives back exactly what was put into it.

import type { Page } from "@playwright/test";
import { HOSTILE, LINES, type Names, fill } from "../support/hostile-workspace.ts";
import { routesWithout } from "../support/routes.ts";
import { button, expect, field, hydrated, open, test } from "../support/visitor.ts";

const TEXT = encodeURIComponent(HOSTILE);
const IN_WORKSPACE = `
  inbox trash tickets tickets?layout=list&group=label tickets?layout=board tickets?view={view}&q=${TEXT}
  tickets?label=${TEXT} tickets/new?project={project} tickets/ACME-1 tickets/ACME-2 tickets/ACME-3
  tickets/ACME-1/dependencies tickets/ACME-1/at/{seq}
  projects projects/{project} projects/{project}/dependencies projects/{project}/burn-up projects/{project}/members
  channels channels/{channel} assignments assignments/{assignment} assignments/{assignment}/diff agents agents/figures agents/policy agents/protocol
  automation automation/pipelines/new automation/pipelines/{pipeline} automation/runs automation/runs/{run}
  automation/teams automation/webhooks automation/webhooks/{webhook} automation/undo?assignment={assignment}
  audit audit/redact settings settings/members settings/tokens settings/import settings/connections
  settings/mail plans/{plan} tickets/ACME-1/plan projects/{project}/plan
  projects/{project}/timeline timeline reports/runs projects/{project}/updates iterations iterations/current
  settings/labels settings/templates tickets/new?template={template} tickets?not_label=${TEXT}&iteration=${TEXT}
  tickets/new?${["title", "description", "labels", "due_date", "sub_tickets"].map((name) => `${name}=${TEXT}`).join("&")}`;
const PAGES = [
  ...IN_WORKSPACE.trim().split(/\s+/).map((route) => `/w/acme/${route}`),
  ...[`/login?next=${TEXT}`, "/invite?token={invitation}", "/workspaces/new", "/forgot-password"],
];
/** These answer with a refusal, which may repeat the text. */
const REFUSED = ["/setup?token=", "/reset-password?token=", "/confirm-address?token=", "/w/acme/audit?ticket=", "/w/acme/projects/", "/w/acme/"].map(
  (start) => start + TEXT,
);

/** Runs in the browser. Closed dialogs count too. */
function damage(hostile: string): string[] {
  const markup = [...document.querySelectorAll("q")].filter((it) => it.textContent === "x");
  const controls = document.querySelectorAll<HTMLInputElement>("input, textarea");
  const values = [document.title, ...[...controls].map((it) => it.value)];
  const attributes = [...document.querySelectorAll("*")].flatMap((it) => [...it.attributes].map(({ value }) => value));
  return [
    ...markup.map((it) => `markup in ${it.parentElement?.outerHTML.slice(0, 200) ?? ""}`),
    ...values.filter((value) => value.includes(hostile.slice(0, 2)) && !value.includes(hostile)),
    ...[...values, ...attributes, document.body.textContent].flatMap((text) => /.{0,60}®/.exec(text) ?? []),
  ];
}

async function expectWhole(page: Page, name: string): Promise<void> {
  expect.soft(await page.evaluate(damage, HOSTILE), name).toEqual([]);
}

test("every route is given hostile text", () => {
  expect(routesWithout([...PAGES, ...REFUSED])).toEqual([]);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with the client" : "without the client", () => {
    test.use({ javaScriptEnabled });

    test("every page, loaded directly, shows hostile text as text", async ({ page, context, server, owner, expectedErrors }) => {
      test.setTimeout(300_000);
      const names = await fill(server, owner);
      const scripted = await context.browser()?.newContext({ baseURL: server.url, javaScriptEnabled: true, storageState: await context.storageState() });
      await nameEverything(await (scripted ?? context).newPage());
      await scripted?.close();

      expectedErrors.push(/status of 4.*(%22|\/fn\/)/);
      for (const at of [...PAGES, ...REFUSED]) {
        const response = await page.goto(at.replace(/\{(\w+)\}/g, (_, word: keyof Names) => names[word]));
        if (PAGES.includes(at)) expect.soft(response?.status(), at).toBe(200);
        if (javaScriptEnabled) await hydrated(page);
        await expectWhole(page, at);
      }

      await page.goto(`/w/acme/automation/pipelines/${names.pipeline}`);
      const { steps } = (await server.rest(owner, "GET", `/pipelines/${names.pipeline}`)) as { steps: [{ content: string }] };
      await expect(field(page, "Name")).toHaveValue(HOSTILE);
      await expect(field(page, "Question")).toHaveValue(HOSTILE);
      await expect(field(page, "Message")).toHaveValue(steps[0].content);
    });
  });
}

/** Sets the names that only a page can. */
async function nameEverything(page: Page): Promise<void> {
  for (const [route, name] of [["settings", "Your name"], ["settings", "Workspace name"], ["settings/tokens", "Token name"]] as const) {
    await open(page, route);
    await field(page, name).fill(HOSTILE);
    const answer = page.waitForResponse((it) => it.request().method() === "POST" && (it.request().postData() ?? "").includes("region"));
    await field(page, name).press("Enter");
    expect((await answer).ok()).toBe(true);
  }
}

test("each editor opens on the text as it is stored", async ({ page, server, owner }) => {
  const names = await fill(server, owner);
  for (const [route, edit, label] of [
    ["tickets/ACME-1", "Edit title", "Title"],
    ["tickets/ACME-1", "Edit description", "Description"],
    ["tickets/ACME-1", "Edit your text", "New text"],
    [`projects/${names.project}`, "Edit", "Description"],
    [`tickets?view=${names.view}&q=${TEXT}`, "Edit view", "Name"],
    ["agents", "Edit", "Description"],
    ["automation/teams", "Edit", "Operating protocol"],
    ["automation/webhooks", "Edit", "Name"],
    ["iterations/current", "Edit", "Name"],
    ["settings/labels", "Edit", "Name"],
    ["settings/templates", "Edit", "Description"],
  ] as const) {
    await open(page, route);
    await button(page, edit).click();
    expect([HOSTILE, LINES, LINES.trim()], `${route}: ${label}`).toContain(await page.getByRole("textbox", { name: new RegExp(`^${label}`) }).inputValue());
    await expectWhole(page, `${route}: ${label}`);
  }
});

test.describe("a refused form without the client", () => {
  test.use({ javaScriptEnabled: false });

  test("comes back with its hostile text whole", async ({ page, api }) => {
    await api("POST", "/tickets", { title: "Talk" });
    await page.goto("/w/acme/tickets/ACME-1");
    await field(page, "Comment").fill(`/assign ${LINES}`);
    await button(page, "Comment").click();
    await expect(page.getByRole("alert")).toBeVisible();
    await expectWhole(page, "comment");
    await expect(field(page, "Comment")).toHaveValue(`/assign ${LINES}`);
  });
});
