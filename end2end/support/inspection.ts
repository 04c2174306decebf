// What must hold for whatever a page shows: axe in both themes, readable rows, and a phone's width and touch targets.

import path from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { type Page, expect } from "@playwright/test";

export const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 844 };
const TOUCH_TARGET = 44;
/** What a row's chips must leave of its title. */
const TITLE_WIDTH = 100;

/** Content that is wide by nature, and so scrolls within its own box. */
const MAY_SCROLL = "pre, .prose table, .card:has(table), .board, .picture-drawing";
/** What a narrow layout can break that a wide one does not. */
const PHONE_RULES = ["scrollable-region-focusable", "button-name", "link-name", "label"];

/** The themes differ only in their colours. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Checks the page as it stands. It is not loaded again, so its open dialogs stay. */
export async function inspect(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const axe = new AxeBuilder({ page });
    expect.soft(await violations(colorScheme === "dark" ? axe.withRules(COLOUR_RULES) : axe), `${name}, ${colorScheme}: axe`).toEqual([]);
    await photograph(page, `${name}.${colorScheme}`);
  }
  expect.soft(await page.evaluate(squeezedTitles, TITLE_WIDTH), `${name}: titles too narrow to read`).toEqual([]);

  const device = await page.context().newCDPSession(page);
  await device.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  await page.setViewportSize(PHONE);
  await page.waitForFunction(() => matchMedia("(pointer: coarse) and (width < 400px)").matches);
  expect.soft(await page.evaluate(scrollingSideways, MAY_SCROLL), `${name}, phone: too wide`).toEqual([]);
  expect.soft(await page.evaluate(smallTargets, TOUCH_TARGET), `${name}, phone: too small to touch`).toEqual([]);
  expect.soft(await violations(new AxeBuilder({ page }).withRules(PHONE_RULES)), `${name}, phone: axe`).toEqual([]);
  await photograph(page, `${name}.phone`);
  await device.send("Emulation.setTouchEmulationEnabled", { enabled: false });
  await device.detach();
  await page.setViewportSize(DESKTOP);
}

async function violations(axe: AxeBuilder): Promise<string[]> {
  // The legacy mode opens no second page, which only frames would need.
  const { violations } = await axe.setLegacyMode().analyze();
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.any[0]?.message ?? ""}`));
}

export async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.BATON_TEST_SCREENSHOTS;
  if (!folder) return;
  // Taking the whole page would end the emulation of touch.
  const fullPage = !name.endsWith("phone") && (await page.locator("dialog[open]").count()) === 0;
  // Hiding the caret takes an inline style, which the content policy refuses.
  await page.screenshot({ path: path.join(folder, `${name.replaceAll(" ", "-")}.png`), fullPage, caret: "initial" });
}

// These run in the browser.

function squeezedTitles(least: number): string[] {
  const titles = [...document.querySelectorAll(".row > .row-title")];
  const squeezed = titles.filter(({ clientWidth, scrollWidth }) => clientWidth < Math.min(scrollWidth, least));
  return squeezed.map((title) => `${title.textContent.slice(0, 40)} is ${String(title.clientWidth)}px wide`);
}

function scrollingSideways(allowed: string): string[] {
  const root = document.documentElement;
  const scrolls = (box: Element) =>
    box.scrollWidth > box.clientWidth && (box === root || /auto|scroll/.test(getComputedStyle(box).overflowX));
  const sticksOut = (box: Element) => {
    const { left, right } = box.getBoundingClientRect();
    return box.matches("dialog[open], .menu-list") && box.checkVisibility() && (left < 0 || right > root.clientWidth);
  };
  return [...document.querySelectorAll("*")]
    .filter((box) => !box.matches(allowed) && (scrolls(box) || sticksOut(box)))
    .map((box) => `${box.localName}.${box.classList.value} is ${String(box.scrollWidth)}px wide`);
}

function smallTargets(least: number): string[] {
  const within = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const controls = within.querySelectorAll("a[href], button, input, select, textarea, summary, [role=option]");
  const small = [...controls].flatMap((control) => {
    // A link in a line of text has the size of that text, as WCAG allows.
    const inText = getComputedStyle(control).display === "inline" || control.closest(".prose");
    if (inText || !control.checkVisibility({ visibilityProperty: true })) return [];
    // A label passes a tap on to its control, and a link can be stretched by a pseudo-element.
    const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
    const stretched = getComputedStyle(control, "::after");
    const reach = (own: number, other: string) => Math.round(Math.max(own, parseFloat(other) || 0));
    const size = [reach(width, stretched.width), reach(height, stretched.height)];
    const place = `.${control.parentElement?.classList.value ?? ""} > ${control.localName}.${control.classList.value}`;
    return Math.min(...size) < least ? [`${place} is ${size.join(" by ")}`] : [];
  });
  return [...new Set(small)];
}
