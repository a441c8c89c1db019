import type { Command } from "commander";
import { define } from "../command.ts";

import { parseSince } from "../since.ts";
import { importSessions } from "./import-sessions.ts";

export function addImportCommand(program: Command): void {
  define(program, "import [transcripts...]", "turn past sessions into entries; by default this project's", [
    "cwm import --dry-run",
    "cwm import --since 2026-11-01",
    "cwm import ~/old-laptop/session.jsonl",
  ])
    .option("--since <date>", "only sessions active since a date (2026-11-01) or for so many days (14d)", parseSince)
    .option("--dry-run", "give sessions, size and model calls, and spend nothing")
    .option("--again", "also bring back entries that a checkout threw away")
    .action(importSessions);
}
