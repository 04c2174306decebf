// A slow link, on which the test decides when something arrives.

import type { Page } from "@playwright/test";

export interface Gate {
  /** Settles when the first request or answer is waiting. */
  reached: Promise<void>;
  /** Lets through all that wait, and all that follow. */
  open: () => void;
}

/** Holds requests on their way to the server, or their answers on the way back. */
export async function hold(page: Page, what: "requests" | "answers", url = "**/fn/run"): Promise<Gate> {
  let [reach, open] = [() => {}, () => {}];
  const reached = new Promise<void>((resolve) => (reach = resolve));
  const opened = new Promise<void>((resolve) => (open = resolve));
  let isOpen = false;
  void opened.then(() => (isOpen = true));
  await page.route(url, async (route) => {
    if (isOpen) return route.continue();
    const response = what === "answers" ? await route.fetch() : undefined;
    reach();
    await opened;
    await (response ? route.fulfill({ response }) : route.continue());
  });
  return { reached, open };
}

/** Delays every request of the page, as the browser's own tools do. */
export async function delay(page: Page, latency: number): Promise<void> {
  const device = await page.context().newCDPSession(page);
  await device.send("Network.enable");
  await device.send("Network.emulateNetworkConditions", { offline: false, latency, downloadThroughput: -1, uploadThroughput: -1 });
}
