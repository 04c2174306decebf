import { defineConfig } from "@playwright/test";
import tests from "../playwright.config.ts";

export default defineConfig({
  testMatch: "*.bench.ts",
  outputDir: "../test-results",
  workers: 1,
  reporter: "line",
  timeout: 600_000,
  use: { ...tests.use, baseURL: process.env.URL, actionTimeout: 10_000 },
});
