import { callClaude, findClaudePayer } from "./claude/call.ts";
import { findClaudeRefusal } from "./claude/credential.ts";
import { callCodex, findCodexPayer } from "./codex/call.ts";
import type { BackendName, Caller } from "./model.ts";

export const CALLERS: Record<BackendName, Caller> = {
  claude: { findRefusal: findClaudeRefusal, call: callClaude, findPayer: findClaudePayer },
  codex: { call: callCodex, findPayer: findCodexPayer },
};
