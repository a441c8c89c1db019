// The shape of payloads and output that Claude Code set, and that the other agents took over.
import { type Fields, stringOf } from "../base/fields.ts";
import type { HookFacts, HookReply } from "./host.ts";

export function readCommonFields(payload: Fields): HookFacts {
  const cwd = stringOf(payload.cwd) || process.cwd();
  return {
    session: stringOf(payload.session_id),
    subagent: stringOf(payload.agent_id),
    transcript: stringOf(payload.transcript_path),
    launchDir: cwd,
    cwd,
    source: stringOf(payload.source),
    moments: [],
  };
}

export function writeCommonReply({ context, message }: HookReply, event: string): Fields {
  return {
    systemMessage: message,
    hookSpecificOutput: context === undefined ? undefined : { hookEventName: event, additionalContext: context },
  };
}
