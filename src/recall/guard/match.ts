// Whether a guard names what a tool call would do.

import fs from "node:fs";
import path from "node:path";
import ignore from "ignore";
import type { Attempt } from "../../agents/attempt.ts";
import { readShell } from "../../agents/shell.ts";
import { type Command, programOf, readGit, resolveIn, UNKNOWN } from "../../agents/shell-programs.ts";
import { isDirectory, type Write, writesOf } from "../../agents/shell-writes.ts";
import { isInside, readIfThere, realPath, relativePath } from "../../base/files.ts";
import { type Env, homeDir } from "../../base/process.ts";
import { matchesWildcards } from "../../base/text.ts";
import { findCheckout, inMainWorktree } from "../../git/checkout.ts";
import { type Guard, wordsOfPattern } from "../../wiki/guards.ts";

/** What a call would do. */
export type Deed = { commands: Command[]; writes: Write[] };

/** Longer than any system allows. */
const MAX_PATH_CHARS = 4096;
/** Of a folder that is removed or moved, so many files are looked at. */
const MAX_WALKED = 5000;

export function readAttempt({ edited, ...line }: Attempt, env: Env): Deed {
  const variables = { HOME: homeDir(env), CLAUDE_PROJECT_DIR: env.CLAUDE_PROJECT_DIR };
  const commands = line.command ? readShell({ ...line, variables }) : [];
  const writes = [...edited.map((name) => ({ file: resolveIn(line.cwd, name) })), ...commands.flatMap(writesOf)];
  const possible = writes.filter(({ file }) => file.length < MAX_PATH_CHARS);
  return { commands, writes: possible.flatMap((write) => [write, { ...write, file: realPath(write.file) }]) };
}

/** `root` is that of the guard's project. */
export function isGuarded({ action, patterns }: Guard, { commands, writes }: Deed, root: string): boolean {
  if (action === "run") return patterns.some((pattern) => commands.some((command) => isRun(pattern, command)));
  // `*.lock` does not mean `.git/index.lock`.
  const meansGit = patterns.some((pattern) => /\.git(?:\/|$)/.test(pattern));
  const paths = writes.flatMap((write) => pathsOf(write, root)).filter((name) => meansGit || !name.startsWith(".git/"));
  return paths.length > 0 && paths.some(pathMatcher(patterns));
}

/** Whether it would stop a program, or a file, of any name. */
export function matchesEverything({ action, patterns }: Guard): boolean {
  if (action === "edit") return [UNKNOWN, `${UNKNOWN}.${UNKNOWN}`, `${UNKNOWN}/${UNKNOWN}`].some(pathMatcher(patterns));
  return patterns.some((pattern) => /^[*\s"']+$/.test(pattern));
}

// Commands.

/** Their flags are words after one dash, as in `go test -race`, and never several letters in one. */
const LONG_FLAGS = /^(?:go|find|java|terraform|tofu|openssl|ffmpeg|gcc|clang|xcodebuild|\w+-\w+)$/;
const SHORT_FLAGS = /^-[A-Za-z]{1,4}$/;
const PROSE_FLAG = /^(?:-[a-z]*m|--(?:message|grep|title|body|search))(?:=|$)/;

function isRun(pattern: string, command: Command): boolean {
  const wanted = wordsOfPattern(pattern);
  const at = wanted.findIndex((word) => !/^\w+=/.test(word));
  const [name = "*"] = at < 0 ? [] : wanted.splice(at, 1);
  if (!isProgram(name, command) || !isSameSubcommand(wanted, command)) return false;
  if (command.args.includes("--help") && !wanted.includes("--help")) return false;
  const given = wordsOf(command);
  const isGiven = (word: string): boolean => given.some((each) => matchesWildcards(word, each));
  const spell = (word: string): string[] => spelledOut(word, command.program);
  return wanted.every((word) => isGiven(word) || spell(word).every(isGiven));
}

/** `scripts/build.sh` is not `docs/build.sh`, but `/usr/bin/git` and `./gradlew` go by their names. */
function isProgram(name: string, command: Command): boolean {
  const [inFolder] = /(?<=^|^\.\/)[\w*][^/]*\/.+/.exec(name) ?? [];
  if (inFolder) return matchesWildcards(`*/${inFolder}`, resolveIn(command.dir, command.name).replaceAll("\\", "/"));
  return command.program !== "" && matchesWildcards(programOf(name), command.program);
}

/** `git stash push` is no `git push`, and `bun run test` is no `bun test`. */
function isSameSubcommand(wanted: string[], command: Command): boolean {
  if (command.program === "bun") return command.args[0] !== "run" || !/^(?:test|build)$/.test(wanted[0] ?? "");
  if (command.program !== "git") return true;
  const { subcommand } = readGit(command);
  const plain = wanted.filter((word) => !/^-|=/.test(word));
  return plain.length === 0 ? subcommand !== "grep" : plain.some((word) => matchesWildcards(word, subcommand));
}

/** Each word of a command in all its spellings, less the text of a message or a search. */
function wordsOf({ program, args, assignments }: Command): string[] {
  const hasProse = /^(?:git|gh|glab)$/.test(program) && !args.includes("branch");
  const withoutProse = (arg: string, at: number): string[] => {
    const before = args[at - 1] ?? "";
    if (PROSE_FLAG.test(before) && !before.includes("=")) return [];
    return PROSE_FLAG.test(arg) ? arg.split("=", 1) : [arg];
  };
  const words = hasProse ? args.flatMap(withoutProse) : args;
  // As in `+HEAD:refs/heads/main`.
  const branches = program === "git" && args.includes("push") ? words.map(branchOf) : [];
  return [...assignments, ...branches, ...words.flatMap((word) => [word, ...spelledOut(word, program)])];
}

const branchOf = (refspec: string): string => refspec.replace(/^\+?(?:[^:]*:)?(?:refs\/heads\/)?/, "");

/** `-rf` is `-r -f`, `--env=prod` is `--env prod`, and `./x` is `x`. */
function spelledOut(word: string, program: string): string[] {
  if (SHORT_FLAGS.test(word) && !LONG_FLAGS.test(program)) return [...word.slice(1)].map((letter) => `-${letter}`);
  return /^(-[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? [word.replace(/^\.\/(?=.)|(?<=\w)\/$/g, "")];
}

// Files.

/** It takes paths from the root. Letter case counts where the system's disks usually mind it. */
export function pathMatcher(patterns: string[]): (file: string) => boolean {
  const rules = patterns.map((pattern) => pattern.normalize("NFC").replace(/^(!?)\.\//, "$1/"));
  const matcher = ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true }).add(rules);
  return (file) => matcher.ignores(file.normalize("NFC"));
}

/** From the root. A folder's path ends in a slash. */
function pathsOf({ file, whole }: Write, projectRoot: string): string[] {
  const root = rootInWorktreeOf(file, projectRoot);
  if (whole && isInside(file, root)) return walk(root, "");
  if (!isInside(root, file) || file === root) return [];
  const name = relativePath(root, file);
  if (isDirectory(file)) return [`${name}/`, ...(whole ? walk(root, `${name}/`) : [])];
  return whole && !fs.existsSync(file) ? [name, `${name}/`] : [name];
}

/** The project's rules hold in each of its worktrees. */
function rootInWorktreeOf(file: string, root: string): string {
  let dir = file;
  while (!isDirectory(dir) && dir !== path.dirname(dir)) dir = path.dirname(dir);
  const [checkout, main] = [findCheckout(dir), inMainWorktree(root)];
  const isOurs = checkout !== undefined && checkout.mainTop === findCheckout(root)?.mainTop;
  return isOurs ? path.join(checkout.top, path.relative(checkout.mainTop, main)) : root;
}

/** What git ignores is left out: `rm -r dist` is no edit of `dist/schema/`. */
export function walk(root: string, folder: string): string[] {
  const isIgnored = pathMatcher([
    ".git/",
    "node_modules/",
    ...readIfThere(path.join(root, ".gitignore")).split(/\r?\n/),
  ]);
  const found = [folder];
  for (const name of found) {
    if (found.length > MAX_WALKED) break;
    if (name !== "" && (!name.endsWith("/") || isIgnored(name))) continue;
    for (const item of fs.readdirSync(path.join(root, name), { withFileTypes: true })) {
      found.push(name + item.name + (item.isDirectory() ? "/" : ""));
    }
  }
  return found.slice(1);
}
