// A hydration mismatch is an error in the console, which fails any test.

import { button, expect, open, pick, rail, region, row, test } from "../support/visitor.ts";

// At each instant the local day is not UTC's, and the clocks change within the next day.
const PLACES = [
  { zone: "America/Los_Angeles", now: "2031-03-09T07:30:00Z", yesterday: "2031-03-07", today: "2031-03-08", tomorrow: "2031-03-09" },
  { zone: "Pacific/Auckland", now: "2031-04-04T11:30:00Z", yesterday: "2031-04-04", today: "2031-04-05", tomorrow: "2031-04-06" },
];

const DAY = { month: "short", day: "numeric", year: "numeric" } as const;

function day(date: string): string {
  return new Date(date).toLocaleDateString("en-US", { ...DAY, timeZone: "UTC" });
}

function moment(instant: string, timeZone: string): string {
  return new Date(instant).toLocaleString("en-US", { ...DAY, hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone });
}

for (const { zone, now, yesterday, today, tomorrow } of PLACES) {
  test.describe(`in ${zone}`, () => {
    test.use({ timezoneId: zone });

    test("a due date is a calendar day, picked and overdue by the viewer's own today", async ({ page, api }) => {
      for (const due_date of [yesterday, today]) await api("POST", "/tickets", { title: "Due", due_date });
      await page.clock.setFixedTime(now);

      await open(page, "tickets");
      await expect(row(page, "ACME-1").locator(".overdue")).toContainText(day(yesterday));
      await expect(row(page, "ACME-2")).toContainText(day(today));
      await expect(row(page, "ACME-2").locator(".overdue")).toHaveCount(0);

      await open(page, "tickets/ACME-1");
      await expect(rail(page).getByTitle("Overdue")).toBeVisible();
      for (const [name, date] of Object.entries({ Today: today, Tomorrow: tomorrow })) {
        await pick(button(rail(page), /^Due date/), `${name} · ${day(date)}`);
        await expect(button(rail(page), `Due date: ${day(date)}`)).toBeVisible();
        await expect(rail(page).getByTitle("Overdue")).toBeHidden();
        await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ due_date: date });
      }

      await page.clock.setFixedTime(Date.parse(now) + 72 * 3_600_000);
      await open(page, "tickets/ACME-1");
      await expect(button(rail(page), `Due date: ${day(tomorrow)}`).getByTitle("Overdue")).toBeVisible();
    });

    test("a time is served in UTC, says so, and then shows in the viewer's zone", async ({ page, api }) => {
      const created = (await api("POST", "/tickets", { title: "Timed" })).created_at as string;
      expect(await (await page.request.get("/w/acme/audit")).text()).toContain(`${moment(created, "UTC")} UTC`);

      await open(page, "tickets/ACME-1");
      await expect(region(page, "Activity").locator("time")).toHaveAttribute("title", moment(created, zone));
      await open(page, "audit");
      const entry = page.getByRole("listitem").filter({ hasText: "Timed" });
      await expect(entry.locator("time")).toHaveText(moment(created, zone));

      const localDay = (days: number) => new Date(Date.parse(created) + days * 86_400_000).toLocaleDateString("sv", { timeZone: zone });
      await page.getByLabel("From", { exact: true }).fill(localDay(2));
      await expect(page.getByText("No events match")).toBeVisible();
      await page.getByLabel("To", { exact: true }).fill(localDay(0));
      await page.getByLabel("From", { exact: true }).fill(localDay(0));
      await expect(entry).toBeVisible();
    });

    test("a deadline is read and shown with the offset of its own season", async ({ page, api }) => {
      await api("POST", "/agents", { name: "scout" });
      const contract = { agent: "scout", task_id: "T", task: "Report", acceptance_criteria: "Short", priority: "low" };
      await api("POST", "/handoffs", { ...contract, deadline: "2h" });
      await open(page, "tickets/ACME-1");

      // Four months apart, they cannot all be in summer time or all out of it.
      for (const days of [60, 180, 300]) {
        const date = new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
        await button(region(page, "Handoff"), "Extend").click();
        await page.getByRole("dialog").getByLabel("Deadline").fill(`${date}T09:00`);
        await button(page, "Set deadline").click();
        await expect(region(page, "Handoff")).toContainText(`${day(date)}, 09:00`);
        const { deadline } = await api("GET", "/handoffs/T");
        expect(moment(deadline as string, zone)).toBe(`${day(date)}, 09:00`);
      }
    });
  });
}
