// Worlds in each of the two formats in which git keeps its refs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { findProgram } from "../../src/base/process.ts";
import { createWorld } from "./world.ts";

export const REF_FORMATS = ["files", "reftable"];

const NEWEST_GIT = process.env.TEST_REFTABLE_GIT || findProgram("git", process.env);
const [major, minor] = execFileSync(NEWEST_GIT, ["--version"], { encoding: "utf8" }).match(/\d+/g).map(Number);
const HAS_REFTABLE = major > 2 || minor >= 45;

/** A repository with no commit yet. `skip` is the test's own. `place` is what the questions in `src/git` take. */
export async function createRepository(format, skip, options = {}) {
  const isReftable = format === "reftable";
  skip(isReftable && !HAS_REFTABLE, "A reftable needs git 2.45 or later. Name one in TEST_REFTABLE_GIT.");
  const world = await createWorld({ ...options, git: false, init: false });
  if (isReftable && process.env.TEST_REFTABLE_GIT) {
    const dir = path.join(world.base, "newest-git");
    fs.mkdirSync(dir);
    fs.symlinkSync(NEWEST_GIT, path.join(dir, "git"));
    world.env.PATH = dir + path.delimiter + world.env.PATH;
  }
  world.git(["init", "-q", ...(isReftable ? ["--ref-format=reftable"] : [])]);
  return Object.assign(world, { place: { root: world.root, env: world.env } });
}
