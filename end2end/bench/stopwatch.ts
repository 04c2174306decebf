// Times from a person's input to the frame that shows its effect, by the browser's own clock.

import type { Page } from "@playwright/test";

const ROUNDS = 20;
/** Long enough for a page to finish the reads that follow a change. */
const REST_MS = 400;

/** What a page shows once an action has had its effect. */
export interface Sign {
  selector: string;
  text?: string;
}

/** Gives the milliseconds from the last click or key that `act` makes in `actor` to the sign in `watcher`. */
export async function time(actor: Page, act: () => Promise<void>, sign: Sign, watcher = actor): Promise<number> {
  await actor.waitForTimeout(REST_MS);
  const input = await actor.evaluateHandle(noteInput);
  const shown = await watcher.evaluateHandle(awaitSign, sign);
  await act();
  const end = await shown.evaluate(({ at }) => at);
  return end - (await input.evaluate(({ at }) => at));
}

/** Prints a row of a Markdown table. */
export async function measure(name: string, once: (round: number) => Promise<number>): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await once(round));
  const sorted = times.toSorted((a, b) => a - b);
  const figures = [sorted[ROUNDS / 2], sorted.at(-1)].map((ms = NaN) => ms.toFixed(0));
  console.log(`| ${name} | ${figures.join(" | ")} |`);
}

// These two run in the browser.

function noteInput(): { at: number } {
  const input = { at: NaN };
  for (const kind of ["keydown", "pointerup"]) {
    addEventListener(kind, (event) => (input.at = performance.timeOrigin + event.timeStamp), { capture: true });
  }
  return input;
}

function awaitSign({ selector, text = "" }: Sign): { at: Promise<number> } {
  const shows = () => [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text));
  if (shows()) throw new Error(`${selector} shows before the action`);
  const at = new Promise<number>((resolve, reject) => {
    const observer = new MutationObserver(() => {
      if (!shows()) return;
      observer.disconnect();
      // A task queued from an animation frame runs once that frame has been laid out and painted.
      requestAnimationFrame(() => setTimeout(() => { resolve(performance.timeOrigin + performance.now()); }));
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    setTimeout(reject, 10_000, new Error(`${selector} never showed`));
  });
  return { at };
}
