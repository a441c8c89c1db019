// The agents that cwm knows. Each has a folder, and a place in the list of each thing that it can do.
// The lists are separate so that a hook's bundle leaves out the model calls.
import { callClaude, findClaudePayer } from "./claude/call.ts";
import { findClaudeRefusal } from "./claude/credential.ts";
import { claudeHost } from "./claude/host.ts";
import { findClaudeOffPath, findRunningClaude } from "./claude/program.ts";
import { claudeTranscripts } from "./claude/transcript.ts";
import { callCodex, findCodexPayer } from "./codex/call.ts";
import { codexHost } from "./codex/host.ts";
import { codexTranscripts } from "./codex/transcript.ts";
import { geminiHost } from "./gemini/host.ts";
import { geminiTranscripts } from "./gemini/transcript.ts";
import type { Host } from "./host.ts";
import type { Backend, BackendName, Driver } from "./model.ts";
import type { TranscriptReader } from "./transcript.ts";

export const HOSTS: [Host, ...Host[]] = [claudeHost, codexHost, geminiHost];

/** Released hooks and state name no agent, and mean this one. */
export const DEFAULT_HOST = HOSTS[0];

/** A file is offered to each in turn. Claude Code's has no header of its own, so it comes last. */
export const TRANSCRIPT_READERS: TranscriptReader[] = [codexTranscripts, geminiTranscripts, claudeTranscripts];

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
  claude: { findRefusal: findClaudeRefusal, call: callClaude, findPayer: findClaudePayer },
  codex: { call: callCodex, findPayer: findCodexPayer },
};
