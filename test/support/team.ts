// People with clones of one bare repository, in team mode.
import fs from "node:fs";
import path from "node:path";
import { createWorld, readTree, scratchDir } from "./world.ts";

export const ARTICLE = "knowledge/concepts/facts.md";

/** The first person sets the project up and pushes it. `forge` is a clone in which pull requests are merged. */
export async function createTeam(names = ["Dev One"], files = {}) {
  const remote = path.join(scratchDir(), "shop.git");
  const first = await createWorld({ files, init: false });
  first.git(["init", "-q", "--bare", remote]);
  first.git(["remote", "add", "origin", remote]);
  await first.json(["init", "--team"]);
  first.commit("Set cwm up");
  first.git(["push", "-qu", "origin", "main"]);
  const clone = async (name, flags = []) => {
    const world = await createWorld({ init: false, git: false });
    fs.rmSync(world.root, { recursive: true });
    world.git(["clone", "-q", ...flags, remote, world.root], { cwd: world.base });
    world.git(["config", "user.name", name]);
    world.git(["config", "user.email", `${name.split(" ").at(-1).toLowerCase()}@example.com`]);
    return world;
  };
  const people = [first];
  for (const name of names.slice(1)) {
    people.push(await clone(name));
    await people.at(-1).json(["init", "--local"]);
  }
  return { people, forge: createForge(await clone("The Reviewer")), clone, remote };
}

function createForge(world) {
  /** By branch, the name of the remote that has it, where that is a fork. */
  const forks = {};
  const remoteOf = (branch) => forks[branch] ?? "origin";
  const update = () => {
    world.git(["fetch", "-q", "--prune", "--all"]);
    world.git(["checkout", "-q", "-B", "main", "origin/main"]);
  };
  return {
    world,
    forks,
    /** Where a branch is now, for a merge that comes later. */
    look(branch) {
      update();
      return world.git(["rev-parse", `${remoteOf(branch)}/${branch}`]).trim();
    },
    has: (branch) => world.git(["ls-remote", remoteOf(branch), branch]) !== "",
    /** Throws on a conflict. `commit` is an earlier state of the branch. */
    merge(branch, how = "merge", { deletes = true, commit = undefined } = {}) {
      update();
      const theirs = commit ?? `${remoteOf(branch)}/${branch}`;
      try {
        if (how === "merge") world.git(["merge", "-q", "--no-ff", "--no-edit", theirs]);
        if (how === "squash") {
          world.git(["merge", "-q", "--squash", theirs]);
          world.commit("Squashed");
        }
        if (how === "rebase") {
          world.git(["checkout", "-q", "--detach", theirs]);
          world.git(["rebase", "-q", "--force-rebase", "main"]);
        }
      } catch (error) {
        if (world.exists(".git/rebase-merge")) world.git(["rebase", "--abort"]);
        world.git(["reset", "-q", "--hard"]);
        throw error;
      }
      world.git(["push", "-q", "origin", "HEAD:refs/heads/main"]);
      if (deletes) world.git(["push", "-q", remoteOf(branch), `:${branch}`]);
      update();
    },
    /** A reviewer's commit on a branch. `edit` is given this world. */
    review(branch, edit) {
      update();
      world.git(["checkout", "-q", "--detach", `${remoteOf(branch)}/${branch}`]);
      edit(world);
      const commit = world.commit("Review");
      world.git(["push", "-q", remoteOf(branch), `HEAD:refs/heads/${branch}`]);
      update();
      return commit;
    },
    mainTree() {
      update();
      return readTree(world.root, /^knowledge[\\/].+[\\/]/);
    },
    main(file = ARTICLE) {
      update();
      return world.read(file);
    },
  };
}

/** The text of every object that a repository has, whether or not a ref still leads to it. */
export function objectsOf(world, repository) {
  return world.git(["cat-file", "--batch-all-objects", "--batch"], { cwd: repository, maxBuffer: 2 ** 30 });
}

/** Gives a remote the address of a forge, while git still reaches the folder, and can reach nothing else. */
export function disguise(world, remote, address) {
  const folder = world.git(["remote", "get-url", remote]).trim();
  world.git(["config", `url.${folder}.insteadOf`, address]);
  world.git(["remote", "set-url", remote, address]);
  world.env.GIT_ALLOW_PROTOCOL = "file";
}

/** Makes `origin` a fork, and the team's repository `upstream`. It returns the fork's folder. */
export function useFork(world, remote) {
  const fork = path.join(scratchDir(), "fork.git");
  world.git(["clone", "-q", "--bare", remote, fork]);
  world.git(["remote", "rename", "origin", "upstream"]);
  world.git(["remote", "add", "origin", fork]);
  world.git(["fetch", "-q", "origin"]);
  return fork;
}

/** A feature branch with one commit of its own. */
export function startFeature(world, name, files = { [`src/${name}.js`]: `export const work = "${name}";\n` }) {
  world.git(["switch", "-qc", name]);
  world.write(files);
  world.commit(`Work on ${name}`);
}

/** All that the user's own git commands depend on. */
export function checkoutOf(world, cwd = world.root) {
  const git = (...args) => world.git(args, { cwd });
  return [git("status", "--porcelain", "-uall"), git("rev-parse", "HEAD"), git("ls-files", "-s"), git("stash", "list")];
}

export async function learn(world, text) {
  const { id } = await world.json(["note", text]);
  await world.json(["compile"]);
  return id;
}
