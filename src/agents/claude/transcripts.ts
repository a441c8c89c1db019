import fs from "node:fs";
import path from "node:path";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { listNames } from "../../base/files.ts";
import { readLines } from "../../base/json-lines.ts";
import type { Env } from "../../base/process.ts";
import { configDir } from "./folders.ts";

const HEAD_LINES = 200;

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** The session's id and launch folder, as the transcript's first lines give them. */
export function readHead(file: string): { session?: string; cwd?: string } {
  const head: { session?: string; cwd?: string } = {};
  let left = HEAD_LINES;
  for (const { value } of readLines(file, 0)) {
    head.session ||= stringOf(fieldsOf(value).sessionId) || undefined;
    head.cwd ||= stringOf(fieldsOf(value).cwd) || undefined;
    if ((head.session && head.cwd) || --left === 0) break;
  }
  return head;
}

export function isNamedForSession(file: string): boolean {
  return /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(path.basename(file, ".jsonl"));
}

/** A session's transcript, even where the hook was given an empty or wrong path; never another session's. */
export function findTranscript(session: string, given: string, env: Env): string | undefined {
  const name = path.basename(given, ".jsonl");
  if (name === session && isFile(given)) return given;
  const projects = path.join(configDir(env), "projects");
  const found = listNames(projects)
    .map((folder) => path.join(projects, folder, `${session}.jsonl`))
    .find(isFile);
  if (found) return found;
  return isFile(given) && !isNamedForSession(given) && readHead(given).session !== name ? given : undefined;
}
