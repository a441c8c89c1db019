// Builds the engine afresh for each run, and installs the pinned agents that it drives, the first time.
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { CLIENT_DIR, findClient, findCodex, findCopilot, GEMINI, OLD_CLIENT, REPO } from "./paths.ts";

export default function setup({ config }) {
  const withOtherAgents = config.include.some((pattern) => pattern.startsWith("test/clients/"));
  const wanted = [findClient(), OLD_CLIENT, ...(withOtherAgents ? [findCodex(), findCopilot(), GEMINI] : [])];
  if (!wanted.every((file) => file && fs.existsSync(file))) {
    const flag = withOtherAgents ? "--include=dev" : "--omit=dev";
    execSync(`npm ci --ignore-scripts ${flag}`, { cwd: CLIENT_DIR, stdio: "inherit" });
  }
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cwm-test-")));
  execFileSync(process.execPath, [path.join(REPO, "scripts/build.mjs"), path.join(scratch, "dist")], {
    stdio: "inherit",
  });
  process.env.TEST_SCRATCH = scratch;
  // Removing it takes seconds, in which the last worker must still be able to end.
  return () => fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
