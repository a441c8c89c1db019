// What a command is given and gives back, and the first steps that most commands share.

import fs from "node:fs";
import { codeOf, UserError } from "../base/errors.ts";
import type { Env } from "../base/process.ts";
import { migrate } from "../learn/migrate.ts";
import { findProject } from "../open-project.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import type { Skipped } from "../wiki/layout.ts";
import type { Line, Output } from "./output.ts";

/** One use of a command. The table of commands has checked `args` and `flags`. */
export type Call<Flags = unknown> = Output & {
  args: string[];
  flags: Flags;
  cwd: string;
  env: Env;
  stdin: () => AsyncIterable<Uint8Array>;
  terminal?: () => Terminal | undefined;
};

/** Where a person can be asked. */
export type Terminal = { input: NodeJS.ReadableStream; output: NodeJS.WritableStream };

/** `value` is printed under `--json`, else `lines`. With `failed`, the exit code is 1. */
export type Result = { value: object; lines: Line[]; failed?: boolean };

/** How many files a search shows, unless it is told. */
export const DEFAULT_HITS = 10;

/** Flags or arguments that do not go together. */
export class UsageError extends UserError {}

export function currentProject({ cwd, env, warn }: Call): Project {
  const project = findProject(cwd, env);
  for (const warning of project.warnings) warn(warning);
  try {
    migrate(project);
    project.store.catchUp();
  } catch (error) {
    // In an agent's sandbox the state is read-only. A command that only reads needs none of what is migrated.
    if (!codeOf(error)) throw error;
  }
  return project;
}

/** For after a wait, in which a compile or a pull may have come. The warnings have been given. */
export const projectAnew = (call: Call): Project => currentProject({ ...call, warn() {} });

/** For a command whose empty result, in the wrong folder, would pass for a clean one. */
export function requireWiki(project: Project): Project {
  // In team mode, a branch from before the wiki has it too.
  if (fs.existsSync(project.knowledgeDir) || project.files.info(treePath(project, project.knowledgeDir)))
    return project;
  throw new UserError(`There is no wiki at ${project.knowledgeDir}. Run cwm init, or set CWM_KNOWLEDGE_DIR.`);
}

export function warnSkipped({ warn }: Call, skipped: Skipped[]): void {
  for (const { file, reason } of skipped) warn(`${file} is skipped: ${reason}.`);
}

/** Runs work that calls the model once the background worker, if there is one, has left. */
export async function whenIdle<T>({ progress }: Call, project: Project, run: () => Promise<T>): Promise<T> {
  const { withWorkerLock } = await import("../learn/worker.ts");
  return withWorkerLock(project, () => progress("Waiting for the background worker"), run);
}

/** `name` starts the refusal, and `cure` ends it. */
type TextLimit = { name: string; chars: number; cure: string };

const ANY_TEXT: TextLimit = { name: "The text", chars: 10_000_000, cure: "Give the part that matters." };

/** The words of an argument list, or with `-` alone, standard input. Reading stops as soon as the limit is passed. */
export async function readArgument({ stdin }: Call, words: string[], limit = ANY_TEXT): Promise<string> {
  const refusal = new UserError(`${limit.name} holds at most ${limit.chars} characters. ${limit.cure}`);
  const typed = words.join(" ");
  if (typed.length > limit.chars) throw refusal;
  if (typed !== "-") return typed;
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of stdin()) {
    text += decoder.decode(chunk, { stream: true });
    // Blanks at either end are no part of the text, but they too must end somewhere.
    if (text.trim().length > limit.chars || text.length > ANY_TEXT.chars) throw refusal;
  }
  return (text + decoder.decode()).trim();
}
