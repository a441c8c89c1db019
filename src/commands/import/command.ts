import { type Command, Option } from "commander";
import { define, parseSince, UsageError } from "../command.ts";
import { importSessions } from "./import-sessions.ts";
import { type ImportFlags, importWritten } from "./import-written.ts";

const DOCUMENT = /\.(?:md|mdx|markdown)$/i;

export function addImportCommand(program: Command): void {
  define(program, "import [files...]", "learn from past sessions (the default), git's history or Markdown documents", [
    "cwm import --dry-run",
    "cwm import --git --since 2026-01-01",
    "cwm import docs/adr/0007-queue.md",
    "cwm import ~/old-laptop/session.jsonl",
  ])
    .option("--git", "take the reasons out of the history: reverts, and fixes that say why")
    .option("--all", "with --git: every such commit, and not only the 40 likeliest")
    .option("--since <date>", "only sessions or commits since a date (2026-11-01) or of so many days (14d)", parseSince)
    .option("--dry-run", "say what would be read and how many model calls it takes, and spend nothing")
    .addOption(new Option("--again", "also bring back entries that a checkout threw away").conflicts("git"))
    .action(runImport);
}

function runImport(files: string[], flags: ImportFlags & { again?: boolean }): Promise<void> {
  const documents = files.filter((file) => DOCUMENT.test(file));
  const kinds = [flags.git, documents.length > 0, documents.length < files.length].filter(Boolean);
  if (kinds.length > 1) throw new UsageError("Import one kind at a time: --git, Markdown documents, or transcripts.");
  if (flags.all && !flags.git) throw new UsageError("--all goes with --git.");
  if (documents.length > 0 && (flags.again || flags.since !== undefined)) {
    throw new UsageError("--since and --again do not apply to documents. Give the files alone.");
  }
  return flags.git || documents.length > 0 ? importWritten(documents, flags) : importSessions(files, flags);
}
