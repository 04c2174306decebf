import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["test-results", "playwright-report"]), js.configs.recommended, {
  files: ["**/*.ts"],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Playwright finds a fixture's dependencies by destructuring, so one with none takes `{}`.
    "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
  },
});
