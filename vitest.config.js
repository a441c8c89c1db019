import { defineConfig } from "vitest/config";

/** The CLIs of Codex, Gemini and Copilot are large and slow, so their tests have a command of their own: npm run test:agents. */
const AGENTS = "test/clients/**/*.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "agents" ? AGENTS : "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(mode === "agents" ? [] : [AGENTS])],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/seed.ts",
    env: { TZ: "UTC" },
    // A worker loads the source and compiles the engine once, and not for each file.
    isolate: false,
    restoreMocks: true,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
  },
}));
