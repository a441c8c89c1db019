// The named questions, in both formats of refs, and where git is absent or fails.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createMergeCheck, defaultBranch } from "../../src/git/branches.ts";
import { findCheckout, worktreeName } from "../../src/git/checkout.ts";
import { currentBranch, headStamp, operationUnderWay, readHead } from "../../src/git/head.ts";
import { lastChanged, listChangedSince, listDeleted, listEarlierPaths } from "../../src/git/log.ts";
import { authorName, listRemotes, listTips, readFileAt, resolveCommit, shortCommit } from "../../src/git/revisions.ts";
import { GitError, run, tryRun } from "../../src/git/run.ts";
import {
  findInTracked,
  isOnlyOnOtherBranches,
  isUncommitted,
  listLeftOut,
  listStashed,
  listTracked,
  refusesToAdd,
} from "../../src/git/work-tree.ts";
import { createRepository, REF_FORMATS } from "../support/git.ts";
import { createWorld } from "../support/world.ts";

describe.each(REF_FORMATS)("refs as %s", (format) => {
  async function createStarted(skip, files = {}) {
    const world = await createRepository(format, skip, { files });
    const change = (more, cwd = world.root) => {
      world.write(more, cwd);
      return world.commit("Work", { cwd });
    };
    const addWorktree = (name) => {
      const root = path.join(world.base, name);
      world.git(["worktree", "add", "-q", root]);
      return { root, env: world.env };
    };
    return { world, place: world.place, first: world.commit("Start"), change, addWorktree };
  }

  test("HEAD has a branch before the first commit, and a commit when it is detached", async ({ skip }) => {
    const { place, git, commit } = await createRepository(format, skip);
    expect(readHead(place)).toMatchObject({ branch: "main", commit: undefined });
    const first = commit();
    git(["switch", "-qc", "fix/é"]);
    git(["pack-refs", "--all"]);
    expect(readHead(place)).toMatchObject({ branch: "fix/é", commit: first });
    git(["switch", "-q", "--detach"]);
    expect(readHead(place)).toMatchObject({ branch: undefined, commit: first });
  });

  test("HEAD dates from the last switch, and a commit leaves that date alone", async ({ skip }) => {
    const { world, place } = await createStarted(skip);
    const before = Date.now();
    world.git(["switch", "-qc", "fix"]);
    const { since } = readHead(place);
    expect(since).toBeGreaterThan(before - 2000);
    world.commit("Later", { env: { GIT_COMMITTER_DATE: "2090-01-01T00:00:00Z" } });
    expect(readHead(place).since).toBe(since);
  });

  test("a linked worktree has its own name, HEAD and stamp", async ({ skip }) => {
    const { world, place, change, addWorktree } = await createStarted(skip);
    const side = addWorktree("side");
    expect(worktreeName(findCheckout(side.root))).toBe("side");
    expect(worktreeName(findCheckout(place.root))).toBe("");
    expect(currentBranch(side)).toBe("side");
    const stamps = [headStamp(side.root)];
    change({ "a.ts": "a" }, side.root);
    stamps.push(headStamp(side.root));
    world.git(["switch", "-q", "--detach", "HEAD^"], { cwd: side.root });
    stamps.push(headStamp(side.root));
    expect(new Set(stamps).size).toBe(3);
  });

  test.for(["merge", "rebase", "cherry-pick", "revert"])(
    "a stopped %s is seen in its worktree",
    async (verb, { skip }) => {
      const { world, place, change, addWorktree } = await createStarted(skip);
      const side = addWorktree("side");
      const theirs = change({ "README.md": "theirs" });
      change({ "README.md": "ours" }, side.root);
      expect(() => world.git([verb, theirs], { cwd: side.root })).toThrow();
      expect(operationUnderWay(side)).toBe("merge");
      expect(operationUnderWay(place)).toBeUndefined();
      world.git([verb, "--abort"], { cwd: side.root });
      expect(operationUnderWay(side)).toBeUndefined();
    },
  );

  test("a bisect is seen", async ({ skip }) => {
    const { world, place } = await createStarted(skip);
    world.git(["bisect", "start"]);
    expect(operationUnderWay(place)).toBe("bisect");
  });

  test("the stashed files are the changed and the untracked ones of each recent stash", async ({ skip }) => {
    const { world, place } = await createStarted(skip, { "app/a.md": "a" });
    expect(listStashed(place, 0)).toEqual([]);
    world.write({ "README.md": "changed" });
    world.git(["stash", "-q"]);
    world.write({ 'app/new "é".md': "new" });
    world.git(["stash", "-qu"]);
    const stashed = listStashed({ ...place, root: path.join(world.root, "app") }, 0);
    expect(stashed).toEqual(["README.md", 'app/new "é".md'].map((file) => path.join(world.root, file)));
    expect(listStashed(place, Date.now() + 5000)).toEqual([]);
  });

  test("a stash that is dated in the future counts as an old one", async ({ skip }) => {
    const { world, place } = await createStarted(skip);
    world.write({ "README.md": "changed" });
    world.git(["stash", "-q"], { env: { GIT_COMMITTER_DATE: "2090-01-01T00:00:00Z" } });
    expect(listStashed(place, 0)).toEqual([]);
  });

  test.for(["--no-sparse-index", "--sparse-index"])(
    "a sparse checkout leaves files out (%s)",
    async (flag, { skip }) => {
      const { world, place } = await createStarted(skip, { "knowledge/a.md": "a", "src/b.ts": "b" });
      const asked = [path.join(world.root, "knowledge"), "src", world.home];
      expect(listLeftOut(place, asked)).toEqual([]);
      world.git(["sparse-checkout", "set", flag, "src"]);
      expect(listLeftOut(place, asked)).toEqual([path.join(world.root, "knowledge/a.md")]);
      world.git(["sparse-checkout", "disable"]);
      expect(listLeftOut(place, asked)).toEqual([]);
    },
  );

  test("a folder is on other branches only until HEAD has it", async ({ skip }) => {
    const { world, place, first, change } = await createStarted(skip);
    const wiki = path.join(world.root, "knowledge");
    expect(isOnlyOnOtherBranches(place, wiki)).toBe(false);
    change({ "knowledge/index.md": "# Index\n" });
    expect(isOnlyOnOtherBranches(place, wiki)).toBe(false);
    world.git(["switch", "-qc", "old", first]);
    expect(isOnlyOnOtherBranches(place, wiki)).toBe(true);
    expect(isOnlyOnOtherBranches(place, world.home)).toBe(false);
  });

  test.for(["--ff-only", "--squash"])(
    "the reflog shows that a deleted branch was merged (%s)",
    async (flag, { skip }) => {
      const { world, place, first, change, addWorktree } = await createStarted(skip);
      const side = addWorktree("side");
      world.git(["switch", "-qc", "fix"], { cwd: side.root });
      change({ "a.ts": "const fixed = true;\n" }, side.root);
      world.git(["switch", "-q", "side"], { cwd: side.root });
      expect(createMergeCheck(place)("fix", first)).toBe("unmerged");
      world.git(["merge", "-q", flag, "fix"]);
      world.commit("Merge");
      world.git(["branch", "-qD", "fix"]);
      expect(createMergeCheck(place)("fix", first)).toBe("merged");
    },
  );

  test("with no usual name, the default branch is the one on which the repository began", async ({ skip }) => {
    const { place, git, commit } = await createRepository(format, skip);
    git(["switch", "-qc", "stable"]);
    commit();
    git(["switch", "-qc", "a-feature"]);
    expect(defaultBranch(place).name).toBe("stable");
  });
});

describe("where git has nothing to say", () => {
  const CASES = {
    "no repository": () => createWorld({ init: false, git: false }),
    "no git program": async () => Object.assign(await createWorld({ init: false }), { env: { PATH: "" } }),
    "no commit": (skip) => createRepository("files", skip),
    "a worktree whose repository is out of reach": () =>
      createWorld({ init: false, git: false, files: { ".git": "gitdir: ../gone/.git/worktrees/shop\n" } }),
  };

  test.for(Object.keys(CASES))("each question has an answer with %s", async (name, { skip }) => {
    const { root, env } = await CASES[name](skip);
    const place = { root, env };
    expect(defaultBranch(place)).toBeUndefined();
    expect(shortCommit(place)).toBeUndefined();
    expect(readFileAt(place, "HEAD", "README.md")).toBeUndefined();
    expect(lastChanged(place, "README.md")).toBeUndefined();
    expect(listChangedSince(place, "main")).toEqual([]);
    expect(listDeleted(place, root)).toEqual([]);
    expect(listTips(place, ["refs/heads"])).toEqual([]);
    expect(listRemotes(place)).toEqual([]);
    expect(listTracked(place)).toEqual([]);
    expect(listStashed(place, 0)).toEqual([]);
    expect(findInTracked(place, "Shop")).toEqual([]);
    expect(isUncommitted(place, "knowledge")).toBe(false);
    expect(refusesToAdd(place, "README.md")).toBe(false);
    expect(isOnlyOnOtherBranches(place, "knowledge")).toBe(false);
    expect(createMergeCheck(place)("fix")).toBe("merged");
  });

  test("the user has a name outside a repository too", async () => {
    expect(authorName(await createWorld({ init: false, git: false }))).toBe("Dev One");
  });
});

test("a no is an answer only for tryRun", async () => {
  const world = await createWorld({ init: false });
  expect(tryRun(world, ["config", "cwm.absent"])).toBeUndefined();
  expect(() => run(world, ["config", "cwm.absent"])).toThrow(GitError);
  expect(resolveCommit(world, "0".repeat(40))).toBeUndefined();
});

test.each([defaultBranch, shortCommit, listTracked, listRemotes])("a failure is no empty answer: %o", async (ask) => {
  const world = await createWorld({ init: false });
  fs.appendFileSync(path.join(world.root, ".git/config"), "[broken\n");
  expect(() => ask(world)).toThrow(/^git \S+ failed in .*bad config line/);
});

describe("a project in a folder of its repository", () => {
  async function createPackage() {
    const files = { "app/wiki/a é.md": "# A\n", "app/wiki/b.md": "# B\n", "app/old.ts": "// See wiki/b.md\n" };
    const world = await createWorld({ init: false, files });
    return { world, place: { root: path.join(world.root, "app"), env: world.env } };
  }

  test("a deleted file is listed, committed or not", async () => {
    const { world, place } = await createPackage();
    const gone = ["b.md", "a é.md"].map((name) => path.join(place.root, "wiki", name));
    fs.rmSync(gone[1]);
    world.commit();
    fs.rmSync(gone[0]);
    expect(listDeleted(place, path.join(place.root, "wiki"))).toEqual(gone);
  });

  test("a branch's changes are from the root, and a file's earlier paths from the top", async () => {
    const { world, place } = await createPackage();
    world.git(["switch", "-qc", "fix"]);
    world.git(["mv", "app/old.ts", "app/new.ts"]);
    world.commit();
    expect(listChangedSince(place, "main")).toEqual(["new.ts", "old.ts"]);
    expect(listEarlierPaths(place, path.join(place.root, "new.ts"))).toEqual(["app/new.ts", "app/old.ts"]);
  });

  test("a file is read from a commit byte for byte", async () => {
    const { place } = await createPackage();
    expect(readFileAt(place, "HEAD", "wiki/a é.md")).toBe("# A\n");
    expect(readFileAt(place, "HEAD", "wiki/absent.md")).toBeUndefined();
  });

  test("a search gives the same lines whatever the user's settings", async () => {
    const { world, place } = await createPackage();
    for (const key of ["grep.fullName", "grep.column"]) world.git(["config", key, "true"]);
    expect(findInTracked(place, "wiki/b.md")).toEqual([{ file: "old.ts", line: 1 }]);
  });
});
