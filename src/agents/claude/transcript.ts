// Claude Code keeps `<config>/projects/<id of the launch folder>/<session>.jsonl`.
import path from "node:path";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { listNames } from "../../base/files.ts";
import { readLines } from "../../base/json-lines.ts";
import type { Env } from "../../base/process.ts";
import type { Head, TranscriptReader } from "../transcript.ts";
import { isFile } from "../transcript-parts.ts";
import { readDialogue } from "./dialogue.ts";
import { configDir, folderId } from "./folders.ts";

const HEAD_LINES = 200;
const OWN_TYPE =
  /^(?:user|assistant|attachment|system|summary|queue-operation|file-history-snapshot|mode|last-prompt)$/;
const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** Past this length the client ends a folder's id with a hash, which no subfolder's id shares. */
const ID_PREFIX_CHARS = 200;

export const claudeTranscripts: TranscriptReader = { agent: "claude", recognise, find, list, read: readDialogue };

function recognise(file: string): Head | undefined {
  const name = path.basename(file, ".jsonl");
  const head: Head = { session: SESSION_ID.test(name) ? name : undefined, subagent: name.startsWith("agent-") };
  let isOwn = false;
  let left = HEAD_LINES;
  for (const { value } of readLines(file, 0)) {
    const { type, sessionId, cwd } = fieldsOf(value);
    isOwn ||= OWN_TYPE.test(stringOf(type));
    head.session ||= stringOf(sessionId) || undefined;
    head.cwd ||= stringOf(cwd) || undefined;
    if ((isOwn && head.session && head.cwd) || --left === 0) break;
  }
  return isOwn ? head : undefined;
}

function find(session: string, given: string, env: Env): string | undefined {
  const name = `${session}.jsonl`;
  if (path.basename(given) === name && isFile(given)) return given;
  return projectFolders(env)
    .map((folder) => path.join(folder, name))
    .find(isFile);
}

function list(roots: string[], env: Env): string[] {
  const prefixes = roots.map((root) => folderId(root).slice(0, ID_PREFIX_CHARS));
  const mayHold = (name: string): boolean =>
    name === env.CLAUDE_CODE_PROJECT_DIR_NAME || prefixes.some((prefix) => name.startsWith(prefix));
  return projectFolders(env)
    .filter((folder) => mayHold(path.basename(folder)))
    .flatMap((folder) => listNames(folder).map((name) => path.join(folder, name)))
    .filter((file) => file.endsWith(".jsonl"));
}

function projectFolders(env: Env): string[] {
  const projects = path.join(configDir(env), "projects");
  return listNames(projects).map((name) => path.join(projects, name));
}
