import obsidian from "eslint-plugin-obsidianmd";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["main.js", "dist/", "pkg/", "target/"]),
  {
    files: ["plugin/**/*.ts"],
    extends: [obsidian.configs.recommended],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    // The command runs without the app, so `Vault.configDir` is not available.
    files: ["plugin/cli/flags.ts"],
    rules: { "obsidianmd/hardcoded-config-path": "off" },
  },
  {
    files: ["**/*.{js,cjs,mjs,ts,mts}"],
    ignores: ["plugin/"],
    extends: [typescript.configs.recommended],
  },
);
