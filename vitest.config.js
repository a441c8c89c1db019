import { defineConfig } from "vitest/config";

/** Whole sessions of Codex CLI and Gemini CLI are slow, so they have a command of their own: npm run test:agents. */
const AGENTS = "test/clients/**/*.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "agents" ? AGENTS : "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(mode === "agents" ? [] : [AGENTS])],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/seed.ts",
    env: { TZ: "UTC" },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
  },
}));
