import path from "node:path";
import { UserError } from "../base/errors.ts";
import { realPath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { CODE_CHECKS, refreshStaleMarks } from "../code/checks.ts";
import type { EntryMark } from "../history/operations.ts";
import { perform } from "../history/perform.ts";
import { readBacklog } from "../learn/compile/auto-compile.ts";
import { compile } from "../learn/compile/compile.ts";
import { recordAttempt } from "../model/retry.ts";
import { transact } from "../project/journal.ts";
import { listLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { type Entry, entryKey, uncompiled } from "../wiki/log.ts";
import { runAgain } from "./again.ts";
import { type Call, currentProject, type Result, UsageError, warnSkipped, whenIdle } from "./command.ts";
import { showCompile } from "./reports.ts";

type Flags = { pending?: boolean; dryRun?: boolean; file?: string; markDone?: boolean; again?: boolean };

export async function run(call: Call<Flags>): Promise<Result> {
  const { again, markDone, pending, dryRun = false } = call.flags;
  const project = currentProject(call);
  if (again) return runAgain(call, project);
  if (call.args.length > 0) throw new UsageError("Entry ids go with --again. To compile one log, give --file.");
  if (markDone) return runMarkDone(call, project);
  const options = { pending, dryRun, caller: "person", code: CODE_CHECKS, onProgress: call.progress } as const;
  const report = await whenIdle(call, project, () => compile(project, waitingEntries(call, project), options));
  if (!dryRun) refreshStaleMarks(currentProject(call));
  return showCompile(project, report, dryRun);
}

async function runMarkDone(call: Call<Flags>, project: Project): Promise<Result> {
  const { dryRun } = call.flags;
  const marked = waitingEntries(call, project);
  const marks = marked.map((entry): EntryMark => ({ key: entryKey(entry), date: entry.date, result: "skipped" }));
  const mark = async (): Promise<void> => {
    transact(project, () => perform(project, { kind: "tidy", marks }));
    recordAttempt(project, { of: "batch", root: project.root, entries: marked, badReplies: 0 });
  };
  if (!dryRun) await whenIdle(call, project, mark);
  const lines = [`${count(marked.length, "entry", "entries")} ${dryRun ? "would be " : ""}marked as done.`];
  return { value: { marked: marked.length }, lines };
}

function waitingEntries(call: Call<Flags>, project: Project): Entry[] {
  const { file } = call.flags;
  const read = readBacklog(project);
  warnSkipped(call, read.skipped);
  if (file === undefined) return uncompiled(read.entries);
  const meant = [call.cwd, project.root, project.dailyDir].flatMap((dir) =>
    [file, `${file}.md`].map((name) => realPath(path.resolve(dir, name))),
  );
  const log = listLogs(project).find((each) => meant.includes(each));
  if (!log) throw new UserError(`${file} is not a log. Give a file named YYYY-MM-DD*.md in ${project.dailyDir}.`);
  return uncompiled(read.entries.filter((entry) => entry.file === log));
}
