// Cursor and Copilot CLI run the hooks in Claude Code's settings. They get one part of the start text, and no pushes.
import type { Fields } from "../../base/fields.ts";
import type { HookRunner } from "../host.ts";
import { readCommonFields, writeCommonReply } from "../host-payload.ts";

const guest: Omit<HookRunner, "name"> = {
  cap: { size: 10_000, counts: "units" },
  hooks: [],
  readPayload(payload, env) {
    const facts = readCommonFields(payload);
    return { ...facts, launchDir: env.CLAUDE_PROJECT_DIR || facts.cwd };
  },
  writeReply: (reply) => writeCommonReply(reply, "SessionStart"),
};

const cursor: HookRunner = { ...guest, name: "cursor" };

const copilot: HookRunner = {
  ...guest,
  name: "copilot",
  readsOnly: true,
  writeReply: (reply, event) => ({ ...guest.writeReply(reply, event), additionalContext: reply.context }),
};

export function findGuest(payload: Fields): HookRunner | undefined {
  if ("cursor_version" in payload || "conversation_id" in payload) return cursor;
  // Claude Code's payloads never have a time.
  return "timestamp" in payload ? copilot : undefined;
}
