import type { Locator, Page } from "@playwright/test";
import { button, expect, hydrated, open, pick, press, region, row, test, toasts } from "../support/visitor.ts";

const MARKUP = `</title></svg><img src=x onerror="alert(1)"><b id='x'>&amp;`;

function graph(page: Page): Locator {
  return page.getByRole("group", { name: "Dependency graph" });
}

function node(page: Page, key: string): Locator {
  return graph(page).getByRole("link", { name: new RegExp(`^${key} `) });
}

function chain(page: Page): Locator {
  return page.getByRole("list", { name: "Longest blocking chain" }).getByRole("link");
}

async function bounds(shown: Locator): Promise<DOMRect> {
  return shown.evaluate((element) => element.getBoundingClientRect().toJSON() as DOMRect);
}

function tab(page: Page, name: string): Locator {
  return page.getByRole("navigation", { name: "Views of the project" }).getByRole("link", { name });
}

test("a ticket's graph marks the longest chain, and follows changes without losing the focus", async ({ page, api }) => {
  for (const title of ["Design", "Build", "Ship"]) await api("POST", "/tickets", { title });
  await api("POST", "/tickets/ACME-1/links", { type: "blocks", target: "ACME-2" });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-3" });
  await open(page, "tickets/ACME-3");
  await region(page, "Relations").getByRole("link", { name: "Dependency graph" }).click();
  await expect(chain(page)).toHaveText([/ACME-1\s*Design/, /ACME-2\s*Build/, /ACME-3\s*Ship/]);
  await expect(node(page, "ACME-3")).toHaveAttribute("aria-current", "true");

  await page.getByText("Show as a table").click();
  await node(page, "ACME-2").focus();
  await api("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await expect(node(page, "ACME-2")).toHaveAccessibleName("ACME-2 Build (Open, step 1 of the longest chain)");
  await expect(node(page, "ACME-1").getByText("Design")).toHaveCSS("text-decoration-line", "line-through");
  await expect(page.getByRole("row", { name: /Build/ })).toContainText("ACME-1 (cleared)");

  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/tickets\/ACME-2$/);
});

test("a project's tabs show its graph, with outside blockers, and its burn-up", async ({ page, api }) => {
  for (const name of ["Big launch", "Platform"]) await api("POST", "/projects", { name, target_date: "2999-01-01" });
  await open(page, "projects/Big launch");
  await expect(tab(page, "Tickets")).toHaveAttribute("aria-current", "page");
  await tab(page, "Dependencies").click();
  await expect(page.getByRole("heading", { name: "No dependencies" })).toBeVisible();

  await api("POST", "/tickets", { title: "Announce", project: "Big launch" });
  await api("POST", "/tickets", { title: "Scale up", project: "Platform" });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-1" });
  await expect(node(page, "ACME-2")).toHaveAccessibleName(/outside the project: Platform/);

  await tab(page, "Burn-up").click();
  await expect(page.getByRole("img", { name: "Burn-up: 0 of 1 ticket done" })).toContainText("Target Jan 1, 2999 →");
  await expect(tab(page, "Burn-up")).toBeFocused();
  await api("POST", "/tickets", { title: "Plan", project: "Big launch", status: "done" });
  await expect(page.getByRole("img", { name: "Burn-up: 1 of 2 tickets done" })).toBeVisible();
  await page.getByText("Show as a table").click();
  await expect(page.getByRole("row").nth(1).getByRole("cell")).toHaveText([/\d{4}/, "2", "1"]);
  expect(await api("GET", "/projects/Big launch/burn-up")).toHaveProperty("target_date", "2999-01-01");

  await tab(page, "Tickets").click();
  await expect(row(page, "ACME-1")).toBeVisible();
});

test("a wide graph fits its window, and is zoomed and panned", async ({ page, api }) => {
  for (let number = 1; number <= 9; number++) {
    const { key } = await api("POST", "/tickets", { title: "Step", assignee: "me", due_date: "2040-02-29" });
    if (number > 1) await api("POST", `/tickets/${key as string}/links`, { type: "blockedBy", target: `ACME-${String(number - 1)}` });
  }
  await open(page, "tickets/ACME-5/dependencies");
  const [first, middle, last] = [node(page, "ACME-1"), node(page, "ACME-5"), node(page, "ACME-9")];
  await expect(middle).toContainText(/Owner\s*Due Feb 29/);
  for (const end of [first, last]) await expect(end).toBeInViewport({ ratio: 0.99 });
  const fitted = await bounds(middle);

  for (let step = 0; step < 3; step++) await button(page, "Zoom in").click();
  const zoomed = await bounds(middle);
  expect(zoomed.width / fitted.width).toBeCloseTo(1.25 ** 3, 0);
  expect(Math.abs(zoomed.x + zoomed.width / 2 - (fitted.x + fitted.width / 2)), "how far the middle has moved").toBeLessThan(5);
  await expect(last).not.toBeInViewport();

  await page.mouse.move(zoomed.x, zoomed.y - 5);
  await page.mouse.down();
  await page.mouse.move(zoomed.x - 200, zoomed.y - 5, { steps: 4 });
  await page.mouse.up();
  expect((await bounds(middle)).x).toBeCloseTo(zoomed.x - 200, -1);

  await button(page, "Fit").click();
  for (const end of [first, last]) await expect(end).toBeInViewport({ ratio: 0.99 });
  await press(page, "+");
  expect((await bounds(middle)).width).toBeGreaterThan(fitted.width * 1.2);
});

test("links are made and removed on a graph, by its pickers and by mouse", async ({ page, api, expectedErrors }) => {
  await api("POST", "/projects", { name: "Launch" });
  for (const title of ["Design", "Build", "Ship"]) await api("POST", "/tickets", { title, project: "Launch" });
  await open(page, "projects/Launch/dependencies");
  await pick(button(page, "Add link"), /Design/, /Build/);
  await expect(chain(page)).toHaveText([/Design/, /Build/]);
  await pick(button(page, "Add link"), /Design/, /Ship/);
  await expect(node(page, "ACME-3")).toBeVisible();

  const port = (key: string) => page.locator(`.graph-port[data-blocker="${key}"]`);
  await port("ACME-2").dragTo(node(page, "ACME-3"));
  await expect(chain(page)).toHaveText([/Design/, /Build/, /Ship/]);
  expectedErrors.push(/422/);
  await port("ACME-3").dragTo(node(page, "ACME-1"));
  await expect(page.getByRole("alert")).toContainText(/ACME-\d → ACME-\d/);

  await pick(button(page, "Remove link"), "ACME-1 blocks ACME-3");
  await expect(page.locator(".graph-link")).toHaveCount(2);
  await page.locator('.graph-cut[data-blocker="ACME-1"]').click();
  await expect(toasts(page).last()).toContainText("ACME-1 no longer blocks ACME-2.");
  await expect(chain(page)).toHaveText([/Build/, /Ship/]);
  await press(page, "z");
  await expect(chain(page)).toHaveText([/Design/, /Build/, /Ship/]);
});

test("markup in a title or a project's name stays text", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Launch" });
  const { id } = await api("POST", "/projects", { name: MARKUP });
  await api("POST", "/tickets", { title: MARKUP, project: id });
  await api("POST", "/tickets", { title: MARKUP, project: "Launch" });
  await api("POST", "/tickets/ACME-1/links", { type: "blocks", target: "ACME-2" });
  for (const route of ["tickets/ACME-2/dependencies", "projects/Launch/dependencies"]) {
    await open(page, route);
    await expect(node(page, "ACME-1").getByText(MARKUP, { exact: true })).toHaveCount(2);
    await expect(node(page, "ACME-2")).toHaveAccessibleName(`ACME-2 ${MARKUP} (Open, step 2 of the longest chain)`);
    await expect(chain(page).first()).toContainText(MARKUP);
    await expect(page.locator("main img, #x")).toHaveCount(0);
  }
});

test.describe("with no limit on requests", () => {
  test.use({ serveOptions: ["--rate-limit", "0"] });

  test("a graph says what its cap leaves out", async ({ page, api }) => {
    await api("POST", "/tickets", { title: "Epic" });
    const block = async () => {
      const { key } = await api("POST", "/tickets", { title: "Part" });
      await api("POST", "/tickets/ACME-1/links", { type: "blockedBy", target: key });
    };
    await Promise.all(Array.from({ length: 102 }, block));
    await open(page, "tickets/ACME-1/dependencies");
    await expect(page.getByText(/up to 100 tickets.*leaves out 3 tickets and 3 links/)).toBeVisible();
    await expect(graph(page).getByRole("link")).toHaveCount(100);
    expect(await api("GET", "/tickets/ACME-1/dependencies")).toMatchObject({ omitted_nodes: 3, omitted_links: 3 });
  });
});

test("an agent's figures say no data until there is some", async ({ page, api, server, owner }) => {
  const agent = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  await api("POST", "/channels", { name: "general" });
  await open(page, "agents");
  await page.getByRole("link", { name: "Figures" }).click();
  const figures = region(page, "scout").getByRole("group");
  await expect(figures).toHaveText([/No data/, /No data/, /No data/, /No data/]);

  const { id } = await api("POST", "/assignments", { agent: "scout", channel_id: "general", description: "Look" });
  const report = (step: string, body: object) => server.rest(agent, "POST", `/assignments/${id as string}/${step}`, body);
  await report("ack", {});
  await report("complete", { status: "completed", summary: "Seen" });
  await expect(figures).toHaveText([/1 of 1 completed/, /\d m?s/, /100%/, /No data\s*1 run reported no cost/]);
  await report("usage", { cost_cents: 120 });
  await expect(figures.last()).toContainText("$1.20");

  await page.getByRole("link", { name: "7 days" }).click();
  await expect(page.getByRole("link", { name: "7 days" })).toHaveAttribute("aria-current", "true");
  await expect(page.getByRole("img", { name: "Spend by day" })).toBeVisible();
  expect(await api("GET", "/agent-figures?days=7")).toHaveProperty("items.0.total.spent_cents", 120);
});

test("on a phone, a ticket's graph opens at that ticket", async ({ page, api }) => {
  for (const title of ["Plan", "Design", "Build", "Test", "Ship"]) await api("POST", "/tickets", { title });
  for (const number of [1, 2, 3, 4]) await api("POST", `/tickets/ACME-${String(number)}/links`, { type: "blocks", target: `ACME-${String(number + 1)}` });
  await page.setViewportSize({ width: 390, height: 800 });
  await open(page, "tickets/ACME-4/dependencies");
  await expect(node(page, "ACME-4")).toBeInViewport({ ratio: 1 });
  await expect(node(page, "ACME-1")).not.toBeInViewport();
});

test.describe("the demo on a phone", () => {
  test.use({ serveOptions: ["--demo"], viewport: { width: 390, height: 800 } });

  test("has timelines that open at today", async ({ page, server }) => {
    await page.goto(server.entryLink ?? "");
    for (const route of ["projects", "projects/Checkout rebuild"]) {
      await page.goto(`/w/demo/${route}`);
      await hydrated(page);
      await page.getByRole("main").getByRole("link", { name: "Timeline" }).click();
      await expect.poll(async () => (await bounds(page.locator(".schedule g.today line"))).left, route).toBeGreaterThan(170);
      await expect.poll(async () => (await bounds(page.locator(".schedule g.today line"))).left, route).toBeLessThan(300);
    }
  });

  test("has something in every picture, and keeps each inside its own box", async ({ page, server }) => {
    await page.goto(server.entryLink ?? "");
    const pictures = {
      "tickets/DEMO-8/dependencies": node(page, "DEMO-8"),
      "projects/Checkout rebuild/dependencies": node(page, "DEMO-17"),
      "projects/Checkout rebuild/burn-up": page.getByRole("img", { name: "Burn-up: 7 of 14 tickets done" }),
      "agents/figures": region(page, "demo-coder").getByRole("img", { name: "On time by day" }),
    };
    for (const [route, drawn] of Object.entries(pictures)) {
      await page.goto(`/w/demo/${route}`);
      await hydrated(page);
      await page.getByText("Show as a table").click();
      await expect(drawn).toBeVisible();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), route).toBe(390);
    }
  });
});
