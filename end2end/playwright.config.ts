import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

/** The Chromium that is named or on PATH. Without one, Playwright looks for its own download. */
function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium-headless-shell", "chromium"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.BATON_TEST_CHROMIUM ?? candidates.find(existsSync);
}

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: {
    browserName: "chromium",
    // No page lives long enough for optimizing its WASM to pay.
    launchOptions: { executablePath: findChromium(), args: ["--js-flags=--liftoff-only --wasm-lazy-validation"] },
    screenshot: "only-on-failure",
  },
});
