// The four trials that every row goes through.

import { setTimeout as sleep } from "node:timers/promises";
import { type Locator, expect } from "@playwright/test";
import type { Plan, Row, Scene } from "./scene.ts";
import type { Wire } from "./wire.ts";

const DOUBLE_CLICK_MS = 150;

export interface Trial {
  row: Row;
  plan: Plan;
  scene: Scene;
  wire: Wire;
}

function field({ control }: Plan, name: string): Locator {
  return control.locator("xpath=ancestor::form[1]").locator(`[name="${name}"]`);
}

/** With no pointer, so that the cover which a page puts under one is not what stops a repeat. */
async function activate(control: Locator): Promise<void> {
  await control.filter({ visible: true }).evaluate((element: HTMLElement) => {
    element.click();
  });
}

async function reach({ open = [] }: Plan): Promise<void> {
  for (const step of open) await (typeof step === "function" ? step() : activate(step));
}

/** Opens and fills the form. */
export async function prepare(plan: Plan): Promise<void> {
  await reach(plan);
  for (const [name, text] of Object.entries(plan.fill ?? {})) {
    const input = field(plan, name);
    await ((await input.evaluate(({ localName }) => localName === "select")) ? input.selectOption(text) : input.fill(text));
  }
  await expect(plan.control).toBeEnabled();
}

function press(plan: Plan): Promise<unknown> {
  return plan.press?.() ?? activate(plan.control);
}

async function pressAgain(plan: Plan): Promise<void> {
  if (!(await plan.control.isVisible())) await reach(plan);
  await press(plan);
}

function complaints({ page }: Scene): Locator {
  return page.getByRole("alert");
}

async function expectTextKept(plan: Plan): Promise<void> {
  for (const [name, text] of Object.entries(plan.fill ?? {})) {
    const held = (input: HTMLInputElement | HTMLSelectElement) => ("options" in input ? input.selectedOptions[0]?.label : input.value);
    expect(await field(plan, name).evaluate(held), `what was typed as the ${name}`).toBe(text);
  }
}

/** Fails if the page sent anything but the row's write, or that under more keys than one press takes. */
function expectSent({ row, wire }: Trial, keys: "one key" | "any keys"): void {
  expect([...new Set(wire.writes.map(({ name }) => name))], "what was sent").toEqual([row.source.split(" ")[1]]);
  if (keys === "one key") expect(new Set(wire.writes.map(({ key }) => key)).size, "distinct requests").toBe(row.requests ?? 1);
}

/** Gives a check that no page has caused an event since now. */
async function watchEvents({ row, scene }: Trial): Promise<() => Promise<void>> {
  const head = (await scene.other("GET", "/audit/head")).seq as number;
  return async () => {
    const events = (await scene.other("GET", "/audit?order=newest&limit=20")).items as { seq: number; kind: string; via: string }[];
    const since = events.filter(({ seq, via, kind }) => seq > head && /page|import|undo/.test(via) && kind !== row.logsTries);
    expect(since.map(({ kind }) => kind), "events caused by the second try").toEqual([]);
  };
}

async function lostAnswer(trial: Trial): Promise<void> {
  const { row, plan, scene, wire } = trial;
  const requests = row.requests ?? 1;
  await wire.tap(!row.live);
  const answers = await wire.withhold(requests, () => press(plan));
  const expectNoEvents = await watchEvents(trial);
  await answers.lose();
  if (!row.queued) {
    await expect(complaints(scene), "word of the failure").not.toHaveCount(0);
    await wire.settled(requests);
    await expectTextKept(plan);
    if (!row.leaves) await pressAgain(plan);
  }
  await wire.settled(row.leaves ? requests : 2 * requests);
  // Only a command has a key. Any other write has to be harmless to repeat.
  expectSent(trial, wire.writes.every(({ key }) => typeof key === "string") ? "one key" : "any keys");
  await expectNoEvents();
  await plan.done();
}

async function slowAnswer(trial: Trial): Promise<void> {
  const { row, plan, scene, wire } = trial;
  await wire.tap(!row.live);
  const answers = await wire.withhold(row.requests ?? 1, () => press(plan));
  const expectNoEvents = await watchEvents(trial);
  if (!row.leaves) await (plan.again?.() ?? pressAgain(plan));
  await answers.deliver();
  await wire.settled(1);
  expectSent(trial, row.queued ? "any keys" : "one key");
  await expectNoEvents();
  await plan.done();
  await expect(complaints(scene), "complaints").toHaveText([]);
}

async function doubleClick(trial: Trial): Promise<void> {
  const { plan, scene, wire } = trial;
  // A file chooser takes the second click itself.
  if (plan.press) await plan.press();
  else {
    await plan.control.scrollIntoViewIfNeeded();
    const box = await plan.control.boundingBox();
    if (!box) throw new Error("The control is out of sight.");
    const { mouse } = scene.page;
    const click = (clickCount: number) => Promise.all([mouse.down({ clickCount }), mouse.up({ clickCount })]);
    await mouse.move(box.x + box.width / 2, box.y + box.height / 2);
    await Promise.all([click(1), sleep(DOUBLE_CLICK_MS).then(() => click(2))]);
  }
  await wire.settled(1);
  expectSent(trial, "one key");
  await plan.done();
  await expect(complaints(scene), "complaints").toHaveText([]);
}

async function secondEditor({ row, plan, scene, wire }: Trial): Promise<void> {
  await wire.tap(!row.live);
  await plan.rival.does();
  if (row.live) await catchUp(scene);
  await press(plan);
  await wire.settled(1);
  await plan.rival.stays();
  const isTold = async () => (await complaints(scene).count()) > 0;
  if (!(await isTold())) {
    await plan.done().catch(() => expect(complaints(scene), "a conflict or a refusal, as the write was not done").not.toHaveCount(0));
  }
  if (row.live && (await isTold())) await expectTextKept(plan);
}

/** Has the page read everything again, as it does when the network comes back. */
export async function catchUp({ page }: Scene): Promise<void> {
  const [request] = await Promise.all([page.waitForRequest("**/fn/frame"), page.evaluate(() => dispatchEvent(new Event("online")))]);
  await (await request.response())?.finished();
}

export const TRIALS = { "a lost answer": lostAnswer, "a slow answer": slowAnswer, "a double click": doubleClick, "a second editor": secondEditor };
