// What must stay in sight, and wide enough to read, where there is little room.

import type { Locator } from "@playwright/test";
import { button, expect, field, open, test } from "../support/visitor.ts";

const PHONES = [390, 320];
const WHOLE = { ratio: 0.99 };
const LONG = "a-name-that-is-too-long-for-any-phone";

function boxes(all: Locator): Promise<DOMRect[]> {
  return all.evaluateAll((found) => found.map((it) => it.getBoundingClientRect().toJSON() as DOMRect));
}

test.describe("on a phone", () => {
  // Tall, so that only the width can put something out of sight.
  const height = 1600;
  test.use({ hasTouch: true });

  test("a deep ticket keeps its breadcrumbs apart, and its title in the tree", async ({ page, api }) => {
    let parent: unknown;
    for (let level = 1; level <= 12; level++) parent = (await api("POST", "/tickets", { title: `Deep down, ${LONG}`, parent })).key;

    await open(page, "tickets/ACME-12");
    const crumbs = page.getByRole("navigation", { name: "Breadcrumbs" });
    for (const width of PHONES) {
      await page.setViewportSize({ width, height });
      for (const name of ["Tickets", "ACME-11", "ACME-12"]) await expect(crumbs.getByText(name)).toBeInViewport(WHOLE);
      const spilling = await crumbs.getByRole("link").evaluateAll((links) => links.filter((it) => it.scrollWidth > it.clientWidth).length);
      expect(spilling).toBe(0);
    }

    await open(page, "tickets?q=deep");
    await expect(page.locator(".row-title")).toHaveCount(12);
    for (const width of PHONES) {
      await page.setViewportSize({ width, height });
      for (const title of await boxes(page.locator(".row-title"))) expect(title.width).toBeGreaterThan(100);
    }
  });

  test("a table's row shows its name, and its actions or its status", async ({ page, api }) => {
    await api("POST", "/projects", { name: LONG });
    await api("POST", "/invitations", { role: "member", email: `${LONG}@example.com` });
    await api("POST", "/agents", { name: LONG, delivery: "pull" });
    await api("POST", "/templates", { name: LONG });
    await api("POST", "/tickets", { title: LONG, labels: [LONG] });
    await api("POST", "/tickets", { title: LONG });
    await api("DELETE", "/tickets/ACME-2");

    const wanted = {
      "settings/members": /^(Leave|Revoke)$/,
      "settings/tokens": "Revoke",
      "settings/labels": /^(Edit|Delete)$/,
      "settings/templates": /^(Use|Edit|Delete)$/,
      trash: "Restore",
      projects: "Active",
    };
    for (const [route, text] of Object.entries(wanted)) {
      await open(page, route);
      const found = page.locator("td, li.card").getByText(text, { exact: true });
      for (const width of PHONES) {
        await page.setViewportSize({ width, height });
        await expect(found.first(), route).toBeVisible();
        for (const one of await found.all()) await expect(one, route).toBeInViewport(WHOLE);
        for (const name of await boxes(page.locator("td.grow"))) expect(name.width, route).toBeGreaterThan(120);
      }
    }
  });
});

test("on a laptop the search field stays wide, and the bar wraps only for filters in use", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Checkout rebuild" });
  const search = page.locator(".filter.search");
  await page.setViewportSize({ width: 1200, height: 720 });
  await open(page, "tickets");
  expect((await page.getByRole("search").boundingBox())?.height).toBeLessThan(50);

  await open(page, "tickets?layout=list&group=status&sort=updated&status=backlog&project=Checkout rebuild");
  for (const width of [1200, 1240, 1280]) {
    await page.setViewportSize({ width, height: 720 });
    expect((await search.boundingBox())?.width).toBeGreaterThanOrEqual(160);
  }
});

test("a long dialog keeps its button, the focused field and a refusal in sight", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/status of 4\d\d/);
  await api("POST", "/templates", { name: "Release" });
  await page.setViewportSize({ width: 1280, height: 720 });
  await open(page, "settings/templates");
  await button(page, "New template").click();
  const save = button(page, "Save template");
  await expect(save).toBeInViewport(WHOLE);

  await field(page, "Name").fill("Release");
  await save.click();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeInViewport(WHOLE);

  await field(page, "Labels").focus();
  const [labels, refusal] = await boxes(field(page, "Labels").or(page.getByRole("dialog").getByRole("alert")));
  expect(labels?.bottom).toBeLessThanOrEqual(refusal?.top ?? 0);
});
