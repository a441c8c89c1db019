// The agents that cwm knows. Each has a folder, and a place in the list of each thing that it can do.
// The lists are separate so that a hook's bundle leaves out the model calls.

import path from "node:path";
import { isFile } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { claudeCalls } from "./claude/calls.ts";
import { findClaudeRefusal, findWithheldByClaude, listClaudeKeyNames } from "./claude/credential.ts";
import { claudeHost } from "./claude/host.ts";
import { callClaude, findClaudeOffPath, findClaudePayer, findRunningClaude } from "./claude/model.ts";
import { claudeTranscripts } from "./claude/transcript.ts";
import { codexCalls } from "./codex/calls.ts";
import { findCodexRoute, findSkippedByCodex } from "./codex/config.ts";
import { codexHost } from "./codex/host.ts";
import { callCodex, findCodexPayer, listCodexKeyNames } from "./codex/model.ts";
import { codexTranscripts } from "./codex/transcript.ts";
import { geminiCalls } from "./gemini/calls.ts";
import { findSkippedByGemini, findWithheldByGemini } from "./gemini/environment.ts";
import { geminiHost } from "./gemini/host.ts";
import { geminiTranscripts } from "./gemini/transcript.ts";
import type { Host } from "./host.ts";
import type { Inspector } from "./inspector.ts";
import type { Backend, BackendName, Driver } from "./model.ts";
import type { ToolCall } from "./tool-calls.ts";
import type { Head, Message, TranscriptReader } from "./transcript.ts";

export const HOSTS: [Host, ...Host[]] = [claudeHost, codexHost, geminiHost];

/** A hook or a record that names no agent means this one. */
export const DEFAULT_HOST = HOSTS[0];

/** A file is offered to each in turn. Claude Code's has no header of its own, so it comes last. */
export const TRANSCRIPT_READERS: TranscriptReader[] = [codexTranscripts, geminiTranscripts, claudeTranscripts];

const CALL_READERS: Record<string, (file: string, launchDir: string) => Iterable<ToolCall>> = {
  claude: claudeCalls,
  codex: codexCalls,
  gemini: geminiCalls,
};

/** Where none is chosen, the first that is installed is used. */
export const BACKENDS: [Backend, ...Backend[]] = [
  {
    name: "claude",
    title: "Claude Code",
    variable: "CWM_CLAUDE_BIN",
    minVersion: "2.1.41",
    findRunning: findRunningClaude,
    findOffPath: findClaudeOffPath,
  },
  { name: "codex", title: "Codex CLI", variable: "CWM_CODEX_BIN", minVersion: "0.177.3" },
];

export const DRIVERS: Record<BackendName, Driver> = {
  claude: {
    findRefusal: findClaudeRefusal,
    listKeyNames: listClaudeKeyNames,
    call: callClaude,
    findPayer: findClaudePayer,
  },
  codex: { findRoute: findCodexRoute, listKeyNames: listCodexKeyNames, call: callCodex, findPayer: findCodexPayer },
};

export const INSPECTORS: Record<string, Inspector> = {
  claude: { findWithheld: findWithheldByClaude },
  codex: { findSkipped: findSkippedByCodex },
  gemini: { findSkipped: findSkippedByGemini, findWithheld: findWithheldByGemini },
};

export type Recognised = Head & { reader: TranscriptReader };

/** Undefined too where there is no such file. */
export function recognise(file: string): Recognised | undefined {
  for (const reader of isFile(file) ? TRANSCRIPT_READERS : []) {
    const head = reader.recognise(file);
    if (head) return { ...head, reader };
  }
}

export function readWhole(file: string): Message[] {
  return recognise(file)?.reader.read(file, undefined, true).messages ?? [];
}

/** Streams a transcript's tool calls, in the order in which they ended. It has none if no reader knows it. */
export function readToolCalls(file: string): Iterable<ToolCall> {
  const head = recognise(file);
  return (head && CALL_READERS[head.reader.agent]?.(file, head.cwd ?? "")) ?? [];
}

/** A session's transcript, even where the hook was given an empty or wrong path; never another session's. */
export function findTranscript(session: string, given: string, env: Env): string | undefined {
  const head = recognise(given);
  for (const reader of head ? [head.reader] : TRANSCRIPT_READERS) {
    const found = reader.find(session, given, env);
    if (found) return found;
  }
  return isFile(given) && !(head?.session && isNamedFor(head.session, given)) ? given : undefined;
}

/** Every agent puts the session's id, or its start, in the transcript's name. */
export function isNamedFor(session: string, file: string): boolean {
  return path.basename(file).includes(session.slice(0, 8));
}
