// A released version, built from this repository's own history, so that tests can really run it.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { REPO } from "./paths.ts";
import { run, scratchDir } from "./world.ts";

/** Both wrote format 1. */
export const RELEASES = { first: "34bb4d7", second: "62a965f" };
export const HAS_HISTORY = spawnSync("git", ["cat-file", "-e", RELEASES.first], { cwd: REPO }).status === 0;

/** The path of the release's CLI. It is built once for all the tests of a run. */
export function buildRelease(commit) {
  const built = path.join(process.env.TEST_SCRATCH, `release-${commit}`);
  if (!fs.existsSync(built)) {
    const dir = scratchDir();
    const input = execFileSync("git", ["archive", commit], { cwd: REPO, maxBuffer: 2 ** 26 });
    execFileSync("tar", ["-xf", "-"], { cwd: dir, input });
    fs.symlinkSync(path.join(REPO, "node_modules"), path.join(dir, "node_modules"));
    execFileSync(process.execPath, ["--preserve-symlinks", "scripts/build.mjs"], { cwd: dir });
    // Another test file may have built it meanwhile.
    if (!fs.existsSync(built)) fs.renameSync(path.join(dir, "dist"), built);
  }
  return path.join(built, "cwm.cjs");
}

/** As `world.json`, with the release's CLI. */
export function releasedCli(world, commit) {
  const cli = buildRelease(commit);
  return async (args, options = {}) => {
    const given = { cwd: world.root, ...options, env: { ...world.env, ...options.env } };
    const { code, stdout, stderr } = await run(process.execPath, [cli, ...args, "--json"], given);
    expect(code, stderr + stdout).toBe(0);
    return JSON.parse(stdout);
  };
}
