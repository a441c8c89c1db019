// Gemini keeps `<home>/tmp/<name of the launch folder>/chats/session-<time>-<start of the id>.jsonl`.
import fs from "node:fs";
import path from "node:path";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { listNames, readIfThere } from "../../base/files.ts";
import { parseLine } from "../../base/json-lines.ts";
import type { Env } from "../../base/process.ts";
import { homeDir } from "../claude/folders.ts";
import type { Dialogue, Head, Message, TranscriptReader } from "../transcript.ts";
import { firstLine, isFile, listOf } from "../transcript-parts.ts";
import { readChat } from "./transcript-changes.ts";

export const geminiTranscripts: TranscriptReader = { agent: "gemini", recognise, find, list, read };

/** Names the launch folder, in the folder that Gemini keeps for it. */
const ROOT_MARKER = ".project_root";

function recognise(file: string): Head | undefined {
  const { sessionId, projectHash, kind } = fieldsOf(firstLine(file));
  if (typeof sessionId !== "string" || projectHash === undefined) return undefined;
  return { session: sessionId, cwd: launchDirOf(file), subagent: kind === "subagent" };
}

/** On a resume the hook is given a stub, which is later deleted. The session's real file is the largest. */
function find(session: string, given: string, env: Env): string | undefined {
  const largest = (files: string[]): string | undefined =>
    files
      .filter((file) => file.endsWith(`-${session.slice(0, 8)}.jsonl`) && recognise(file)?.session === session)
      .sort((a, b) => fs.statSync(a).size - fs.statSync(b).size)
      .at(-1);
  return (given ? largest(chatsIn(path.dirname(given))) : undefined) ?? largest(list([], env));
}

function list(_roots: string[], env: Env): string[] {
  const tmp = path.join(env.GEMINI_CLI_HOME || homeDir(env), ".gemini", "tmp");
  return listNames(tmp).flatMap((name) => chatsIn(path.join(tmp, name, "chats")));
}

/** A later line can change any earlier one, so the file is always read whole. */
function read(file: string): Dialogue {
  const { dialogue, contextLeadsPrompt } = readChat(file);
  const headless = contextLeadsPrompt || !wasTyped(file, dialogue.messages);
  const cwd = launchDirOf(file) ?? "";
  return { ...dialogue, messages: dialogue.messages.map((message) => ({ ...message, cwd, headless })) };
}

function chatsIn(dir: string): string[] {
  return listNames(dir).flatMap((name) => (/^session-.*\.jsonl$/.test(name) ? path.join(dir, name) : []));
}

const folderOf = (file: string): string => path.dirname(path.dirname(file));

function launchDirOf(file: string): string | undefined {
  const folder = folderOf(file);
  const marked = readIfThere(path.join(folder, ROOT_MARKER)).trim();
  if (marked) return marked;
  const { projects } = fieldsOf(parseLine(readIfThere(path.join(folder, "..", "..", "projects.json"))));
  return Object.entries(fieldsOf(projects)).find(([, name]) => name === path.basename(folder))?.[0];
}

/**
 * A transcript does not say who ran the agent, but the terminal's input history lies beside it. After `/clear` that
 * history keeps the old session's id, so a prompt's text counts too. A transcript that was copied elsewhere has none.
 */
function wasTyped(file: string, messages: Message[]): boolean {
  if (!isFile(path.join(folderOf(file), ROOT_MARKER))) return true;
  const { sessionId, startTime } = fieldsOf(firstLine(file));
  const prompts = new Set(messages.filter(({ role }) => role !== "assistant").map(({ text }) => text));
  return listOf(parseLine(readIfThere(path.join(folderOf(file), "logs.json"))))
    .map(fieldsOf)
    .filter(({ timestamp }) => stringOf(timestamp) >= stringOf(startTime))
    .some((typed) => typed.sessionId === sessionId || prompts.has(stringOf(typed.message).trim()));
}
