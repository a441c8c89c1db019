// The guards that the model proposes for a rule. Code keeps those that the user's words bear out, and tries them on
// this machine's past tool calls. No call is shown to the model.

import fs from "node:fs";
import { readToolCalls, readWhole, recognise } from "../../agents/table.ts";
import type { ToolCall } from "../../agents/tool-calls.ts";
import { codeOf } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { isGuarded, matchesEverything, readAttempt } from "../../recall/guard/match.ts";
import { findPatternFault, type Guard, renderGuard, takeGuards } from "../../wiki/guards.ts";
import type { Note } from "../../wiki/notes.ts";
import { readCursor } from "../capture/cursors.ts";
import { findPastSessions } from "../capture/past-sessions.ts";
import { type Passage, type Proposal, whoSaid } from "./prove.ts";

const MAX_PATTERNS = 5;
const MAX_PATTERN_CHARS = 200;
const MAX_TRIED_SESSIONS = 40;
/** A guard that would have stopped more than one session in so many waits for review. */
const SESSIONS_A_STOP = 4;
const NEVER = /\bnever\b|n[o'’]t ever\b|никогда|ни в коем случае/i;

/** A rule gets its `Before:` guards. The model makes no `Never:`, whatever it writes. */
export function addGuards(
  project: Project,
  note: Note,
  proposal: Proposal,
  { session = "", messages }: { session?: string; messages: Passage[] },
): Note {
  if (note.kind !== "rule" || note.status === "unverified") return note;
  const said = whoSaid(proposal.quote, messages).filter(({ role }) => role === "user" || role === "command");
  const transcript = readCursor(project, session)?.transcript ?? "";
  const isBorneOut = (guard: Guard): boolean =>
    said.some(({ text }) => hasWordsOf(text, guard.patterns.join(" "))) ||
    said.some(({ id }) => stopsAny(project, [guard], transcript, () => turnBefore(transcript, id)));
  const guards = (["run", "edit"] as const).flatMap((action): Guard[] => {
    const guardOf = (patterns: string[]): Guard => ({ strength: "before", action, patterns });
    const patterns = patternsOf(proposal, action).filter((pattern) => isBorneOut(guardOf([pattern])));
    return patterns.some((pattern) => !pattern.startsWith("!")) ? [guardOf(patterns)] : [];
  });
  if (guards.length === 0) return note;
  const text = [note.text, ...guards.map(renderGuard)].join(" ");
  const saidNever = said.some(({ text }) => NEVER.test(text));
  return { ...note, text, wouldStop: findBreadth(project, guards, session), saidNever };
}

/** Also those of a guard that the model has written into its text. */
function patternsOf(proposal: Proposal, action: Guard["action"]): string[] {
  const inText = takeGuards(proposal.text).guards.flatMap((guard) => (guard.action === action ? guard.patterns : []));
  const all = new Set([...proposal[action], ...inText].map((pattern) => oneLine(pattern).replace(/^`(.*)`$/, "$1")));
  const isValid = (pattern: string): boolean =>
    pattern.length <= MAX_PATTERN_CHARS && !findPatternFault(action, pattern);
  return [...all].filter(isValid).slice(0, MAX_PATTERNS);
}

/** Signs and plurals do not count: "changesets" bears out `.changeset/`, and "force" `--force*`. */
function hasWordsOf(text: string, pattern: string): boolean {
  const wordsOf = (each: string): string[] =>
    (each.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ""));
  const known = new Set(wordsOf(text));
  return wordsOf(pattern).every((word) => known.has(word));
}

/** What a message may object to: the calls of the last turn before it that made any. */
function turnBefore(transcript: string, id: string | undefined): ToolCall[] {
  const prompts = readWhole(transcript).filter(({ role }) => role === "user" || role === "command");
  const until = prompts.find((message) => message.id === id)?.at ?? Number.NaN;
  const calls = [...readToolCalls(transcript)].filter(({ at }) => at <= until);
  const since = prompts.findLast(({ at }) => at < until && calls.some((call) => call.at >= at))?.at ?? 0;
  return calls.filter(({ at }) => at >= since);
}

/** Undefined for guards that may hold at once. The session that taught them is left out, as it often broke the rule. */
function findBreadth(project: Project, guards: Guard[], session: string): string | undefined {
  if (guards.some(matchesEverything)) return "every call";
  const others = findPastSessions(project, []).filter(({ id }) => id !== session);
  const tried = others.slice(-MAX_TRIED_SESSIONS).map(({ transcript }) => transcript);
  const stopped = tried.filter((file) => stopsAny(project, guards, file, () => readToolCalls(file))).length;
  return stopped > Math.max(1, tried.length / SESSIONS_A_STOP) ? `${stopped} of ${tried.length} sessions` : undefined;
}

/** False too where the transcript has gone, or cannot be opened. */
function stopsAny(project: Project, guards: Guard[], transcript: string, readCalls: () => Iterable<ToolCall>): boolean {
  try {
    // In a worktree that has been removed since, paths start from where the session was launched.
    const launched = recognise(transcript)?.cwd ?? project.root;
    const root = fs.existsSync(launched) ? project.root : launched;
    for (const { command, edited, cwd } of readCalls()) {
      const deed = readAttempt({ command, edited, cwd: cwd || launched }, project.env);
      if (guards.some((guard) => isGuarded(guard, deed, root))) return true;
    }
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
  return false;
}
