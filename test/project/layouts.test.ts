// The ways in which git can lay a project out. In each, the commands must reach one wiki and one state.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { projectsAbove } from "../../src/project/other-wikis.ts";
import { inWorktree } from "../../src/project/project.ts";
import { isSetUp } from "../../src/project/root.ts";
import { ensureState } from "../../src/project/state.ts";
import { describeMemory, readMemoryPages } from "../../src/recall/memory.ts";
import { useQuickClaude } from "../support/quick.ts";
import { createWorld, readTree, until } from "../support/world.ts";

const WIKI = { "knowledge/index.md": "# Index\n" };
const settings = (env) => JSON.stringify({ env });

async function createLayout(options = {}) {
  const world = await createWorld({ init: false, files: { ...WIKI, "src/a.ts": "" }, ...options });
  const at = (name) => path.join(world.base, name);
  const git = (dir, line) => world.git(["-c", "protocol.file.allow=always", ...line.split(" ")], { cwd: at(dir) });
  const addSubmodule = (files = {}) => {
    world.write({ "src/b.ts": "", ...files }, at("lib"));
    git("lib", "init -q");
    world.commit("Start", { cwd: at("lib") });
    git("shop", "submodule -q add ../lib vendor/lib");
    world.commit();
  };
  return { world, at, git, addSubmodule };
}

/** Each gives the project's root, and the folder in which the commands are run. */
const LAYOUTS = {
  "a submodule": ({ addSubmodule }) => {
    addSubmodule();
    return ["shop", "shop/vendor/lib/src"];
  },
  "a submodule of a worktree": ({ addSubmodule, git }) => {
    addSubmodule();
    git("shop", "worktree add -q ../side");
    git("side", "submodule -q update --init");
    return ["side", "side/vendor/lib"];
  },
  "a bare repository's worktree": ({ git }) => {
    git(".", "clone -q --bare shop shop.git");
    git("shop.git", "worktree add -q ../side main");
    return ["side", "side/src"];
  },
  "a separate git folder": ({ git }) => {
    git("shop", "init -q --separate-git-dir ../kept.git");
    return ["shop", "shop/src"];
  },
  "a repository inside another": ({ git }) => {
    git("shop", "clone -q . inner");
    return ["shop/inner", "shop/inner/src"];
  },
  "a symlink": ({ at }) => {
    fs.symlinkSync(at("shop/src"), at("link"));
    return ["shop", "link"];
  },
};

test.each(Object.keys(LAYOUTS))("the commands work from %s", async (name) => {
  const layout = await createLayout();
  const { world, at } = layout;
  const [root, cwd] = LAYOUTS[name](layout).map(at);
  useQuickClaude(world);
  const run = (...args) => world.json(args, { cwd });
  expect((await run("init")).root).toBe(root);
  const { id } = await run("note", "The bank settles at five, says `src/a.ts`.");
  await run("compile");
  expect(world.read(`${root}/knowledge/concepts/left.md`)).toContain("settles at five");
  const [search, why, status] = await Promise.all([
    run("search", "bank"),
    run("why", path.join(root, "src/a.ts")),
    run("status"),
    run("lint", "--structural-only"),
    run("view"),
    run("memory"),
    run("flush"),
    run("review"),
    run("import", "--dry-run"),
  ]);
  expect(search.hits.map((hit) => hit.path)).toContain("knowledge/concepts/left.md");
  expect(why.articles).toHaveLength(2);
  expect(status.uncompiled).toBe(0);
  expect(JSON.parse((await world.cwm(["doctor", "--json"], { cwd })).stdout).checks).toContainEqual(
    expect.objectContaining({ name: "engine", status: "ok" }),
  );
  await run("undo");
  await run("forget", id);
  expect(Object.keys(readTree(world.base, /daily\/\d/)).map((file) => path.dirname(at(file)))).toEqual([
    `${root}/daily`,
  ]);
  expect((await run("uninstall")).restored).not.toEqual([]);
});

test("a session launched in a submodule is given the parent's wiki, and is logged there", async () => {
  const { world, at, addSubmodule } = await createLayout({ files: { "knowledge/index.md": "# The parent's index\n" } });
  addSubmodule();
  await world.json(["init"]);
  await world.claude(["-p", "FACT: said in the submodule"], { cwd: at("shop/vendor/lib") });
  await until(() => world.logs().includes("said in the submodule"));
  await world.waitForWorker();
  expect(world.api.of("chat")[0].text).toContain("The parent's index");
  expect(world.git(["status", "--porcelain"], { cwd: at("shop/vendor/lib") })).toBe("");
});

test("a submodule with a wiki of its own is a project, and shares its state with its worktrees", async () => {
  const { world, at, git, addSubmodule } = await createLayout();
  addSubmodule(WIKI);
  const own = world.project(at("shop/vendor/lib/src"));
  expect(own.root).toBe(at("shop/vendor/lib"));
  git("shop/vendor/lib", `worktree add -q ${at("side")}`);
  expect(world.project(at("side")).stateDir).toBe(own.stateDir);
});

test.each([
  ["a bare repository", "clone -q --bare shop repo", "repo"],
  ["a bare repository named .git", "clone -q --bare shop repo/.git", "repo"],
  ["a separate git folder", "clone -q --separate-git-dir repo.git shop repo", "repo"],
])("the worktrees of %s share a state, and a removed one's work goes to a real work tree", async (_, clone, dir) => {
  const { world, at, git } = await createLayout();
  git(".", clone);
  const first = clone.includes("--bare") ? "one" : dir;
  if (first === "one") git(dir, "worktree add -q ../one");
  git(dir, "worktree add -q ../two");
  ensureState(world.project(at(first)));
  const two = world.project(at("two"));
  ensureState(two);
  expect(two.stateDir).toBe(world.project(at(first)).stateDir);
  git(dir, "worktree remove ../two");
  expect(inWorktree(two, at("two")).root).toBe(at(first));
});

test("in a worktree both local settings count, and the main checkout's win, as in the client", async () => {
  const { world, at, git } = await createLayout();
  git("shop", "worktree add -q ../side");
  world.write({ ".claude/settings.local.json": settings({ CWM_LANGUAGE: "ru", CWM_MODEL: "main" }) });
  world.write({ ".claude/settings.local.json": settings({ CWM_RECALL: "0", CWM_MODEL: "side" }) }, at("side"));
  expect(world.project(at("side")).config).toMatchObject({ language: "ru", recall: false, model: "main" });
});

test.each([".codex/hooks.json", ".gemini/settings.json"])(
  "%s alone sets a project up, but not a home",
  async (file) => {
    const hooks = { [file]: '{"command":"~/.claude/hooks/cwm-hook"}' };
    const { world, at } = await createLayout({ files: { ...hooks, "src/a.ts": "" } });
    expect(isSetUp(world.project(at("shop/src")))).toBe(true);
    world.write({ ...hooks, "notes/a": "" }, world.home);
    expect(world.project(at("home/notes")).root).toBe(at("home/notes"));
  },
);

test("a package has the wikis above it, each by its own settings", async () => {
  const files = {
    ...WIKI,
    "apps/knowledge/index.md": "",
    "apps/web/knowledge/index.md": "",
    "apps/web/.claude/settings.json": settings({ CWM_KNOWLEDGE_DIR: "docs" }),
  };
  const { world, at } = await createLayout({ files, env: { CWM_KNOWLEDGE_DIR: "docs" } });
  const above = projectsAbove(world.project(at("shop/apps/web")));
  expect(above.map(({ knowledgeDir }) => knowledgeDir)).toEqual([at("shop/apps/knowledge"), at("shop/knowledge")]);
  expect(projectsAbove(world.project())).toEqual([]);
});

test("a memory folder that the shared settings choose is named, and read only once the user chooses it", async () => {
  const chosen = JSON.stringify({ autoMemoryDirectory: "~/team-notes" });
  const { world, at } = await createLayout({ files: { ...WIKI, ".claude/settings.json": chosen } });
  world.write({ "team-notes/a.md": "A note." }, world.home);
  const memory = () => describeMemory(readMemoryPages(world.project()));
  expect(memory()).toMatchObject({ entries: [], unread: { dir: at("home/team-notes") } });
  expect((await world.cwm(["memory"])).stdout).toMatch(/team-notes\. cwm does not read that folder, because/);
  world.write({ ".claude/settings.local.json": chosen });
  expect(memory()).toMatchObject({ entries: [{ file: "a.md" }], unread: undefined });
});
