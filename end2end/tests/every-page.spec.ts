// With BATON_TEST_SCREENSHOTS naming a folder, this also saves each page there: light, dark and at a phone's width.

import type { Page } from "@playwright/test";
import { type Names, crowd } from "../support/crowded-demo.ts";
import { DESKTOP, inspect } from "../support/inspection.ts";
import { routesWithout } from "../support/routes.ts";
import { button, expect, hydrated, rail, region, test } from "../support/visitor.ts";

interface Listed {
  name: string;
  /** Its address. A word in braces is one of the {@link Names}. */
  at: string;
  /** How to bring up each of its dialogs, pickers and menus. Escape puts them away. */
  opens?: Record<string, (page: Page) => Promise<void>>;
}

const press = (name: string | RegExp) => (page: Page) => button(page, name).first().click();

const PAGES: Record<string, Listed[]> = {
  "lists of tickets": [
    {
      name: "tickets",
      at: "/w/demo/tickets",
      opens: {
        "new ticket": (page) => page.getByRole("link", { name: "New ticket" }).click(),
        "status picker": press(/^Status: /),
        "workspace menu": (page) => page.getByTitle("Switch workspace").click(),
      },
    },
    {
      name: "list",
      at: "/w/demo/tickets?layout=list&group=status",
      opens: { "save view": press("Save view"), palette: press("Commands"), keys: (page) => page.keyboard.press("?") },
    },
    { name: "board", at: "/w/demo/tickets?layout=board" },
    {
      name: "filtered list",
      at: "/w/demo/tickets?layout=list&sort=rank&status=open,backlog&not_label=docs&iteration=current&created=-30d..",
      opens: { "more filters": press("More filters") },
    },
    { name: "no matches", at: "/w/demo/tickets?q=nothingmatches" },
    { name: "trash", at: "/w/demo/trash" },
  ],
  "a ticket's pages": [
    { name: "new ticket", at: "/w/demo/tickets/new" },
    { name: "new ticket from a template", at: "/w/demo/tickets/new?template={template}" },
    { name: "ticket", at: "/w/demo/tickets/DEMO-5", opens: { budget: press("Set budget"), dispatch: press("Dispatch") } },
    {
      name: "strained ticket",
      at: "/w/demo/tickets/{ticket}",
      opens: {
        "label picker": (page) => button(rail(page), /^Labels/).click(),
        "parent picker": (page) => button(rail(page), /^Parent/).click(),
        editor: press("Edit description"),
      },
    },
    { name: "handoff", at: "/w/demo/tickets/{handoff}", opens: { rejection: press("Reject") } },
  ],
  "the pictures and the past": [
    { name: "dependencies", at: "/w/demo/tickets/{ticket}/dependencies" },
    { name: "project dependencies", at: "/w/demo/projects/Checkout rebuild/dependencies" },
    { name: "burn-up", at: "/w/demo/projects/Checkout rebuild/burn-up" },
    { name: "timeline", at: "/w/demo/projects/Checkout rebuild/timeline" },
    { name: "timeline of projects", at: "/w/demo/timeline" },
    { name: "report of runs", at: "/w/demo/reports/runs" },
    { name: "project members", at: "/w/demo/projects/Checkout rebuild/members" },
    { name: "agent policy", at: "/w/demo/agents/policy" },
    { name: "agent protocol", at: "/w/demo/agents/protocol" },
    { name: "agent figures", at: "/w/demo/agents/figures" },
    { name: "past ticket", at: "/w/demo/tickets/DEMO-5/at/100" },
    { name: "redaction", at: "/w/demo/audit/redact" },
  ],
  "projects and channels": [
    { name: "projects", at: "/w/demo/projects", opens: { "new project": press("New project") } },
    { name: "project", at: "/w/demo/projects/Checkout rebuild" },
    { name: "strained project", at: "/w/demo/projects/{project}", opens: { deletion: press(/^Delete/) } },
    { name: "channels", at: "/w/demo/channels", opens: { "new channel": press("New channel") } },
    { name: "channel", at: "/w/demo/channels/{channel}", opens: { completion: (page) => page.getByLabel("Message").fill("@") } },
  ],
  "the pages of planning": [
    { name: "iterations", at: "/w/demo/iterations", opens: { "new iteration": press("New iteration") } },
    { name: "iteration", at: "/w/demo/iterations/current" },
    { name: "project updates", at: "/w/demo/projects/{project}/updates", opens: { "new update": press("New update") } },
    { name: "labels", at: "/w/demo/settings/labels", opens: { editor: press("Edit") } },
    { name: "templates", at: "/w/demo/settings/templates", opens: { "new template": press("New template") } },
  ],
  "the agents' pages": [
    { name: "inbox", at: "/w/demo/inbox" },
    { name: "assignments", at: "/w/demo/assignments", opens: { "new handoff": press("New handoff"), answer: press("Answer") } },
    { name: "plan", at: "/w/demo/plans/{plan}", opens: { limits: press("Limits") } },
    { name: "plan of a ticket", at: "/w/demo/tickets/{ticket}/plan" },
    { name: "plan of a project", at: "/w/demo/projects/Checkout rebuild/plan" },
    { name: "run log", at: "/w/demo/assignments/{assignment}" },
    { name: "changes", at: "/w/demo/assignments/{assignment}/diff" },
    { name: "agents", at: "/w/demo/agents", opens: { profile: (page) => button(region(page, "Your agents"), "Edit").first().click() } },
  ],
  "the pages of automation": [
    { name: "pipelines", at: "/w/demo/automation" },
    { name: "new pipeline", at: "/w/demo/automation/pipelines/new?from=triage" },
    { name: "pipeline", at: "/w/demo/automation/pipelines/{pipeline}" },
    { name: "runs", at: "/w/demo/automation/runs" },
    { name: "run", at: "/w/demo/automation/runs/{run}" },
    { name: "teams", at: "/w/demo/automation/teams", opens: { "new team": press("New team") } },
    { name: "webhooks", at: "/w/demo/automation/webhooks", opens: { "new webhook": press("Add webhook") } },
    { name: "deliveries", at: "/w/demo/automation/webhooks/{webhook}" },
    { name: "undo", at: "/w/demo/automation/undo" },
    { name: "undo of a run", at: "/w/demo/automation/undo?assignment={assignment}" },
  ],
  "the audit trail and the settings": [
    { name: "audit", at: "/w/demo/audit" },
    { name: "settings", at: "/w/demo/settings" },
    { name: "members", at: "/w/demo/settings/members" },
    { name: "tokens", at: "/w/demo/settings/tokens" },
    { name: "mail", at: "/w/demo/settings/mail" },
    { name: "import", at: "/w/demo/settings/import" },
    { name: "connections", at: "/w/demo/settings/connections", opens: { "new connection": press("Add connection") } },
  ],
  "the ways in and the dead ends": [
    { name: "sign in", at: "/login" },
    { name: "invitation", at: "/invite?token={invitation}" },
    { name: "forgotten password", at: "/forgot-password" },
    { name: "unknown link for a password", at: "/reset-password?token=nowhere" },
    { name: "unknown link for an address", at: "/confirm-address?token=nowhere" },
    { name: "new workspace", at: "/workspaces/new" },
    { name: "unknown page", at: "/w/demo/nowhere" },
    { name: "unknown workspace", at: "/w/other/tickets" },
    { name: "unknown address", at: "/nowhere" },
  ],
};
/** Only an empty server shows it. */
const SET_UP = "/setup";

test.use({ viewport: DESKTOP });

test("every route has a page in the list", () => {
  const addresses = Object.values(PAGES).flatMap((pages) => pages.map(({ at }) => at));
  expect(routesWithout([SET_UP, ...addresses])).toEqual([]);
});

test("the set-up page is accessible and fits a phone", async ({ page, server }) => {
  await page.goto(server.entryLink ?? "");
  await expect(page).toHaveURL(new RegExp(SET_UP));
  await hydrated(page);
  await inspect(page, "set up");
});

test.describe("in a crowded workspace", () => {
  test.use({ serveOptions: ["--demo"] });

  for (const [group, pages] of Object.entries(PAGES)) {
    test(`${group} are accessible and fit a phone`, async ({ page, server, expectedErrors }) => {
      test.setTimeout(300_000);
      page.setDefaultTimeout(30_000);
      expectedErrors.push(/404.*(nowhere|\/w\/other\/|\/fn\/)/);
      const names = await crowd(page, server);

      for (const { name, at, opens = {} } of pages) {
        const response = await page.goto(at.replace(/\{(\w+)\}/g, (_, word: keyof Names) => names[word]));
        expect(response?.status(), name).toBe(name.startsWith("unknown") ? 404 : 200);
        await hydrated(page);
        await inspect(page, name);

        for (const [part, bringUp] of Object.entries(opens)) {
          await bringUp(page);
          await page.locator("dialog[open], details[open], [role=listbox], .editor, .project-updates form").filter({ visible: true }).first().waitFor();
          await inspect(page, `${name} ${part}`);
          await page.keyboard.press("Escape");
        }
      }
    });
  }
});
