// Other agents run the hooks that were written for Claude Code. Cursor and Copilot CLI read its settings files, and the
// importers of Codex and Gemini copy the commands, which name no agent, into their own.
import path from "node:path";
import { type Fields, stringOf } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import { claudeHost } from "./claude/host.ts";
import { codexHost } from "./codex/host.ts";
import { geminiHost } from "./gemini/host.ts";
import { type HookRunner, readCommonFields, writeCommonReply } from "./host.ts";

/** It gets one part of the start text, and no pushes. */
const cursor: HookRunner = {
  name: "cursor",
  cap: claudeHost.cap,
  hooks: [],
  readPayload(payload, env) {
    const facts = readCommonFields(payload);
    return { ...facts, launchDir: env.CLAUDE_PROJECT_DIR || facts.cwd };
  },
  writeReply: (reply) => writeCommonReply(reply, "SessionStart"),
};

/** It cuts no hook's output, so the one part is the whole text. */
const copilot: HookRunner = {
  ...cursor,
  name: "copilot",
  cap: { size: 200_000, counts: "units" },
  readsOnly: true,
  writeReply: (reply, event) => ({ ...cursor.writeReply(reply, event), additionalContext: reply.context }),
};

/** A copy lacks the option that raises Codex's cap, and has Claude Code's several parts instead. */
const copiedToCodex: HookRunner = {
  ...codexHost,
  cap: { size: 10_000, counts: "bytes" },
  hooks: claudeHost.hooks,
  loadedFiles: (launchDir, checkout) =>
    [launchDir, checkout?.top ?? launchDir].flatMap((dir) =>
      codexHost.settingsFiles.map((name) => path.join(dir, name)),
    ),
};

/** A copy of the hook for compactions lacks our matcher, and so fires before every request. */
const copiedToGemini: HookRunner = { ...geminiHost, ignores: ({ trigger }) => trigger === "auto" };

/** Who has run a hook that names no agent, unless it is Claude Code. */
export function findGuest(payload: Fields, env: Env): HookRunner | undefined {
  const { session_id: session, transcript_path: transcript } = payload;
  if ("cursor_version" in payload || "conversation_id" in payload) return cursor;
  if (session && session === env.GEMINI_SESSION_ID) return copiedToGemini;
  // Claude Code's payloads never have a time.
  if ("timestamp" in payload) return copilot;
  const isEphemeral = transcript === null && "model" in payload;
  return isEphemeral || path.basename(stringOf(transcript)).startsWith("rollout-") ? copiedToCodex : undefined;
}
