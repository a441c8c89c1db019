import { type Call, type Result, UsageError } from "../command.ts";
import { importSessions } from "./import-sessions.ts";
import { type ImportFlags, importWritten } from "./import-written.ts";

const DOCUMENT = /\.(?:md|mdx|markdown)$/i;

export function run(call: Call<ImportFlags & { again?: boolean }>): Promise<Result> {
  const { args: files, flags } = call;
  const documents = files.filter((file) => DOCUMENT.test(file));
  const kinds = [flags.git, documents.length > 0, documents.length < files.length].filter(Boolean);
  if (kinds.length > 1) throw new UsageError("Import one kind at a time: --git, Markdown documents, or transcripts.");
  if (flags.all && !flags.git) throw new UsageError("--all goes with --git.");
  if (documents.length > 0 && (flags.again || flags.since !== undefined)) {
    throw new UsageError("--since and --again do not apply to documents. Give the files alone.");
  }
  return flags.git || documents.length > 0 ? importWritten(call) : importSessions(call);
}
