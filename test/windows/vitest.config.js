// For run.sh, which has built the engine and installed the client. The other tests need git, sh or POSIX signals.
import path from "node:path";

export default {
  test: {
    include: [
      "test/base/windows.test.ts",
      "test/redact/{redact,redact-pasted}.test.ts",
      "test/text/{quotes,symptoms}.test.ts",
      "test/wiki/{article,corrections,formats,guards,links}.test.ts",
      "test/windows/*.wine.ts",
    ],
    setupFiles: "test/support/seed.ts",
    env: { TZ: "UTC", TEST_SCRATCH: path.resolve("scratch") },
    isolate: false,
    restoreMocks: true,
    testTimeout: 300_000,
    maxWorkers: 1,
  },
};
