// Every form and button that writes, through a lost answer, a slow answer, a double click and a second editor.
// The table is in `support/writes/`, one file to an area.

import { type Page, expect } from "@playwright/test";
import { hydrated } from "../support/visitor.ts";
import { agents } from "../support/writes/agents.ts";
import { automation } from "../support/writes/automation.ts";
import { coding } from "../support/writes/coding.ts";
import { inbox } from "../support/writes/inbox.ts";
import { mail } from "../support/writes/mail.ts";
import { planning } from "../support/writes/planning.ts";
import { plans } from "../support/writes/plans.ts";
import { projects } from "../support/writes/projects.ts";
import { type Workspace, sceneOf } from "../support/writes/scene.ts";
import { settings } from "../support/writes/settings.ts";
import { writingSources } from "../support/writes/sources.ts";
import { test } from "../support/writes/stage.ts";
import { sync } from "../support/writes/sync.ts";
import { texts } from "../support/writes/texts.ts";
import { tickets } from "../support/writes/tickets.ts";
import { TRIALS, catchUp, prepare } from "../support/writes/trials.ts";
import { work } from "../support/writes/work.ts";

const TABLE = { tickets, texts, projects, planning, agents, work, coding, plans, inbox, automation, settings, mail, sync };

const WITHOUT_CLIENT = "Only a browser without the client posts it. With the client, its form sends a command that has a row.";
const EXEMPT = {
  "workspace/order.rs run": "It carries every command.",
  "channels/composer.rs comment": WITHOUT_CLIENT,
  "tickets/create.rs create_ticket": WITHOUT_CLIENT,
  "tickets/page/status.rs set_status": WITHOUT_CLIENT,
  "tickets/page/status.rs SetStatus": WITHOUT_CLIENT,
  "entry/sign_in.rs sign_in": "It only starts this browser's session.",
  "entry/sign_in.rs sign_out": "It only ends this browser's session.",
  "entry/mod.rs /oidc/start": "It only leads to the provider.",
  "theme.rs set_theme": "It only sets a cookie.",
  "sync/connections.rs sync_now": "It brings forward a run that happens every minute anyway, and carries nothing of the person's.",
};

test("every write in the pages' source has a row, or a reason to have none", () => {
  const rows = Object.values(TABLE).flatMap((area) => area.map(({ source }) => source));
  expect([...new Set(rows), ...Object.keys(EXEMPT)].sort()).toEqual(writingSources());
});

/** The page before may be on its way elsewhere, as after leaving a workspace, which ends a load that has begun. */
async function load(page: Page, address: string): Promise<void> {
  await expect(() => page.goto(address)).toPass({ timeout: 20_000 });
  await hydrated(page);
}

/** Follows a link within the loaded client, which takes a fraction of a load. */
async function follow(page: Page, href: string): Promise<void> {
  await page.evaluate((href) => {
    const link = document.body.appendChild(Object.assign(document.createElement("a"), { href }));
    link.click();
    link.remove();
  }, href);
}

/** Leaves nothing of one trial's in the page for the next. */
async function clear(page: Page, { slug }: Workspace): Promise<void> {
  await follow(page, `/w/${slug}/nowhere`);
  await expect(page).toHaveTitle(/not found/i);
  await page.evaluate(() => {
    for (const toast of document.querySelectorAll<HTMLElement>(".toast [aria-label=Dismiss]")) toast.click();
    for (const storage of [sessionStorage, localStorage]) storage.clear();
  });
}

for (const [area, rows] of Object.entries(TABLE)) {
  for (const row of rows) {
    test(`${area}: ${row.title}`, async ({ stage }) => {
      const { page, wire, errors } = stage;
      let shared: Workspace | undefined;
      for (const [title, trial] of Object.entries(TRIALS)) {
        const cleanUps: (() => unknown)[] = [];
        const run = async () => {
          const [isLoaded, workspace] = [shared !== undefined, shared ?? (await stage.workspace())];
          shared = undefined;
          if (isLoaded) await clear(page, workspace);
          const scene = sceneOf(page, workspace, (cleanUp) => cleanUps.push(cleanUp));
          const plan = await row.arrange(scene);
          const address = /^(\/|http)/.test(plan.at) ? plan.at : `/w/${workspace.slug}/${plan.at}`;
          if (isLoaded) await catchUp(scene).then(() => follow(page, address));
          else await load(page, address);
          await prepare(plan);
          wire.writes = [];
          await trial({ row, plan, scene, wire });
          if (!row.alone) shared = workspace;
        };
        // A failure is noted, and the next trial starts afresh.
        await test.step(title, () => expect.soft(run(), title).resolves.toBeUndefined());
        if (row.alone) await expect(() => page.goto("about:blank")).toPass({ timeout: 20_000 });
        await wire.reset();
        for (const cleanUp of cleanUps) await cleanUp();
      }
      expect(errors.splice(0), "errors in the browser's console").toEqual([]);
    });
  }
}
