import { callClaude, findClaudePayer } from "./claude/call.ts";
import { findClaudeRefusal } from "./claude/credential.ts";
import { callCodex, findCodexPayer } from "./codex/call.ts";
import type { BackendName, Driver } from "./model.ts";

export const DRIVERS: Record<BackendName, Driver> = {
  claude: { findRefusal: findClaudeRefusal, call: callClaude, findPayer: findClaudePayer },
  codex: { call: callCodex, findPayer: findCodexPayer },
};
