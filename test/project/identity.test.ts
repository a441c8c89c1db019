// A project's state follows its folder, and no other folder gets it.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { hash } from "../../src/base/hash.ts";
import { listQueue } from "../../src/learn/capture/queue.ts";
import { findProject, reopenProject } from "../../src/open-project.ts";
import { currentPath, formerRoots } from "../../src/project/places.ts";
import { inWorktree } from "../../src/project/project.ts";
import { ensureState } from "../../src/project/state.ts";
import { fileNotes, noteFacts } from "../support/api.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, writeFiles } from "../support/world.ts";

const WIKI = { "knowledge/index.md": "# Index\n" };

/** A world whose project has used its state. `use` does the same for another folder, and gives its state's name. */
async function createUsed(options = {}) {
  const world = await createWorld({ init: false, files: WIKI, ...options });
  const at = (name) => path.join(world.base, name);
  const use = (name) => {
    const project = world.project(at(name));
    ensureState(project);
    return path.basename(project.stateDir);
  };
  const move = (from, to) => {
    fs.mkdirSync(path.dirname(at(to)), { recursive: true });
    fs.renameSync(at(from), at(to));
  };
  const copy = (from, to) => fs.cpSync(at(from), at(to), { recursive: true, preserveTimestamps: true });
  const remove = (name) => fs.rmSync(at(name), { recursive: true });
  return { world, at, use, move, copy, remove, first: use("shop") };
}

test.each([true, false])("the state follows a rename, there and back (git: %s)", async (git) => {
  const { use, move, first } = await createUsed({ git });
  move("shop", "far/away/store");
  expect(use("far/away/store")).toBe(first);
  move("far/away/store", "shop");
  expect(use("shop")).toBe(first);
});

test("a repository keeps its state on another disk or mount, where the inode differs", async () => {
  const { use, copy, remove, first } = await createUsed();
  copy("shop", "workspaces/shop");
  remove("shop");
  expect(use("workspaces/shop")).toBe(first);
});

test.each([true, false])("a copy has a state of its own, also once the original has gone (git: %s)", async (git) => {
  const { use, copy, remove, first } = await createUsed({ git });
  copy("shop", "copy");
  const second = use("copy");
  expect(second).not.toBe(first);
  expect(use("shop")).toBe(first);
  remove("shop");
  expect(use("copy")).toBe(second);
});

test("a copy does not take the state of an original that was renamed meanwhile", async () => {
  const { use, copy, move, first } = await createUsed();
  copy("shop", "copy");
  move("shop", "store");
  expect(use("copy")).not.toBe(first);
});

test("a copy gives the state back when the original comes into sight again", async () => {
  const { use, copy, move, first } = await createUsed();
  copy("shop", "copy");
  move("shop", "far/store");
  use("copy");
  expect(use("far/store")).toBe(first);
  expect(use("copy")).not.toBe(first);
});

test.each([true, false])("a new project at the old path does not get the state (git: %s)", async (git) => {
  const { world, at, use, move, first } = await createUsed({ git });
  move("shop", "far/store");
  if (git) world.git(["clone", "-q", at("far/store"), at("shop")], { cwd: world.base });
  else writeFiles(at("shop"), WIKI);
  const second = use("shop");
  expect(second).not.toBe(first);
  expect(use("far/store")).toBe(first);
  expect(use("shop")).toBe(second);
  move("shop", "third");
  expect(formerRoots(world.project(at("far/store")))).toEqual([]);
  expect(currentPath(world.project(at("far/store")), at("shop/daily/x.md"))).toBe(at("far/store/daily/x.md"));
});

test("the state outlasts git init, and the loss of .git", async () => {
  const { world, use, move, remove, first } = await createUsed({ git: false });
  world.git(["init", "-q"]);
  move("shop", "store");
  expect(use("store")).toBe(first);
  remove("store/.git");
  expect(use("store")).toBe(first);
});

test("a package has its own state, which outlasts its rename and a checkout that makes its folder anew", async () => {
  const { use, move, copy, remove, first } = await createUsed({ files: { ...WIKI, "a/knowledge/index.md": "" } });
  const own = use("shop/a");
  expect(own).not.toBe(first);
  move("shop/a", "shop/b c");
  expect(use("shop/b c")).toBe(own);
  copy("shop/b c", "kept");
  remove("shop/b c");
  move("kept", "shop/b c");
  expect(use("shop/b c")).toBe(own);
});

test("a state of the first release is taken over, and then follows too", async () => {
  const world = await createWorld({ init: false, files: WIKI });
  const released = path.join(world.home, ".claude/memory-scripts/.state", `shop-${hash(world.root, 12)}`);
  writeFiles(released, { format: "1\n" });
  ensureState(world.project());
  fs.renameSync(world.root, `${world.root}2`);
  expect(world.project(`${world.root}2`).stateDir).toBe(released);
});

test("recorded paths lead to a moved worktree, and into the state under another home", async () => {
  const { world, at, use, move, first } = await createUsed();
  world.git(["worktree", "add", "-q", at("side")]);
  expect(use("side")).toBe(first);
  const before = world.project();
  world.git(["worktree", "move", at("side"), at("aside")]);
  move("home", "vscode");
  const project = findProject(world.root, { ...world.env, HOME: at("vscode") });
  expect(inWorktree(project, at("side")).root).toBe(at("aside"));
  expect(formerRoots(project)).toEqual([at("side")]);
  expect(currentPath(project, path.join(before.stateDir, "queue/a.json"))).toBe(
    path.join(project.stateDir, "queue/a.json"),
  );
  expect(currentPath(project, at("elsewhere/x"))).toBe(at("elsewhere/x"));
});

test("a worker finds the project whose worktree was removed as it started", async () => {
  const { world, at, use } = await createUsed();
  world.git(["worktree", "add", "-q", at("side")]);
  use("side");
  world.git(["worktree", "remove", at("side")]);
  expect(reopenProject(at("side"), world.project().stateDir, world.env).root).toBe(world.root);
});

test("git never offers the state for a commit, wherever it lies", async () => {
  const { world, at } = await createUsed();
  world.git(["init", "-q"], { cwd: world.home });
  expect(world.git(["status", "--porcelain", "-uall"], { cwd: world.home })).toBe("?? .gitconfig\n");
  ensureState(findProject(world.root, { ...world.env, CWM_SCRIPTS_DIR: at("shop/tools") }));
  expect(world.git(["status", "--porcelain", "-uall"])).toBe("");
});

test("queued work lands in the renamed folder", async () => {
  const world = await createWorld();
  world.api.script.flush = () => ({ status: 529 });
  await world.end(createSession(world, ["FACT: said before the move"]));
  const moved = path.join(world.base, "store");
  fs.renameSync(world.root, moved);
  world.api.script.flush = noteFacts;
  await world.json(["flush"], { cwd: moved });
  expect(world.logs(moved)).toContain("said before the move");
  expect(fs.existsSync(world.root)).toBe(false);
});

test.each(["store", "home/store"])("a move to %s during the call costs no second call", async (name) => {
  const world = await createWorld();
  const moved = path.join(world.base, name);
  world.api.script.flush = (request) => {
    fs.renameSync(world.root, moved);
    return noteFacts(request);
  };
  await world.cwm(["import", createSession(world, ["FACT: said during the move"]).payload.transcript_path]);
  await world.json(["flush"], { cwd: moved });
  expect(world.logs(moved)).toContain("said during the move");
  expect(world.api.of("flush")).toHaveLength(1);
  expect(listQueue(world.project(moved))).toEqual([]);
  expect(fs.existsSync(world.root)).toBe(false);
});

test("a rename during a compile's call costs no second call, brings no old folder back, and leaves undo working", async () => {
  const world = await createWorld();
  const [second, third] = ["store", "stall"].map((name) => path.join(world.base, name));
  await world.json(["note", "The bank settles at five."]);
  world.api.script.compile = (request) => {
    if (fs.existsSync(world.root)) fs.renameSync(world.root, second);
    return fileNotes(request);
  };
  await world.cwm(["compile"]);
  expect(fs.existsSync(world.root)).toBe(false);
  await world.json(["compile"], { cwd: second });
  expect(world.read(`${second}/knowledge/concepts/facts.md`)).toContain("settles at five");
  expect(world.api.of("compile")).toHaveLength(1);
  fs.renameSync(second, third);
  await world.json(["undo"], { cwd: third });
  expect(world.exists(`${third}/knowledge/concepts/facts.md`)).toBe(false);
});
