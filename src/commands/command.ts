import fs from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../base/errors.ts";
import { DAY_MS } from "../base/time.ts";
import { findProject, type Project } from "../project/project.ts";
import type { Skipped } from "../wiki/layout.ts";
import { progress, warn } from "./output.ts";

export type Json = { json?: boolean };

/** Flags or arguments that do not go together. */
export class UsageError extends UserError {}

/**
 * Adds a command that has `--json` and examples. Its action should load what it needs with `await import`, so that
 * no command pays for another's libraries.
 */
export function define(program: Command, signature: string, description: string, examples: string[]): Command {
  return program
    .command(signature)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

export function currentProject(start = process.cwd()): Project {
  const project = findProject(start, process.env);
  for (const warning of project.warnings) warn(warning);
  return project;
}

/** For a command that changes the wiki. In team mode its files are those of the user's branch. */
export async function writableProject(): Promise<Project> {
  const { forWriting } = await import("../team/writer.ts");
  return forWriting(currentProject());
}

/** For a command whose empty result, in the wrong folder, would pass for a clean one. */
export function requireWiki(project: Project): Project {
  if (fs.existsSync(project.knowledgeDir)) return project;
  throw new UserError(`There is no wiki at ${project.knowledgeDir}. Run cwm init, or set CWM_KNOWLEDGE_DIR.`);
}

export function warnSkipped(skipped: Skipped[]): void {
  for (const { file, reason } of skipped) warn(`${file} is skipped: ${reason}.`);
}

/** The words of an argument list, or with `-` alone, standard input. */
export async function textOf(words: string[]): Promise<string> {
  if (words.join() !== "-") return words.join(" ");
  const { text } = await import("node:stream/consumers");
  return (await text(process.stdin)).trim();
}

/** Runs work that calls the model once the background worker, if there is one, has left. */
export async function whenIdle<T>(project: Project, run: () => Promise<T>): Promise<T> {
  const { withWorkerLock } = await import("../learn/worker.ts");
  return withWorkerLock(project, () => progress("Waiting for the background worker"), run);
}

/** The value of a `--since` flag, in epoch milliseconds. */
export function parseSince(text: string): number {
  if (/^\d+d$/.test(text)) return Date.now() - Number.parseInt(text, 10) * DAY_MS;
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  if (date.getMonth() === month - 1 && date.getDate() === day) return date.getTime();
  throw new InvalidArgumentError("Give a date with the year first, like 2026-11-01, or a number of days, like 14d.");
}
