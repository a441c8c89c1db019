import path from "node:path";
import { type Command, Option } from "commander";
import { UserError } from "../base/errors.ts";
import { realPath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { recordAttempt } from "../model/retry.ts";
import { completeJournal, transact } from "../project/journal.ts";
import { listLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { type Entry, entryKey, uncompiled } from "../wiki/log.ts";
import type { Marks } from "../wiki/log-comments.ts";
import { define, type Json, warnSkipped, whenIdle, writableProject } from "./command.ts";
import { runForget } from "./forget/command.ts";
import { printResult, progress, warn } from "./output.ts";

type CompileFlags = Json & { pending?: boolean; dryRun?: boolean; file?: string; markDone?: boolean; again?: boolean };
type ReviewFlags = Json & { accept?: boolean; reject?: boolean; done?: boolean };

const entries = (amount: number): string => count(amount, "entry", "entries");

export function addWikiCommands(program: Command): void {
  define(program, "compile", "work the logs' new entries into articles", [
    "cwm compile",
    "cwm compile --pending",
    "cwm compile --dry-run --file daily/2026-12-25.md",
  ])
    .option("--pending", "write drafts for cwm review, and leave the articles as they are")
    .option("--dry-run", "ask the model and show the diff, but write nothing")
    .option("--file <log>", "only this log's entries")
    .addOption(new Option("--mark-done", "mark the entries as skipped, with no model call").conflicts("pending"))
    .addOption(
      new Option("--again", "restore lines that a reset or checkout took, with no model call").conflicts([
        "pending",
        "markDone",
        "file",
      ]),
    )
    .action(runCompile);

  define(program, "review", "show the drafts as diffs, or settle them", ["cwm review", "cwm review --accept"])
    .addOption(
      new Option("--accept", "write the drafts, with any edits of yours, into the wiki").conflicts(["reject", "done"]),
    )
    .addOption(new Option("--reject", "discard the drafts; their entries are never compiled again").conflicts("done"))
    .option("--done", "discard the drafts, because you have merged them by hand")
    .action(runReview);

  define(program, "undo", "revert the last compile, mv or fix; its entries are not compiled again", [
    "cwm undo",
  ]).action(async (options: Json) => {
    const { undo } = await import("./undo.ts");
    const undone = undo(await writableProject());
    printResult(options, undone, () => [
      ...undone.reverted.map((file) => `reverted ${file}`),
      ...(undone.rejected > 0 ? [`${entries(undone.rejected)} marked as rejected.`] : []),
    ]);
  });

  define(program, "forget <id>", "retract an entry, or one note of it, for good, with the lines drawn from it alone", [
    "cwm forget a1b2c3d4",
    "cwm forget a1b2c3d4#2",
  ]).action(runForget);
}

async function waitingEntries(project: Project, file: string | undefined): Promise<Entry[]> {
  const { readBacklog } = await import("../learn/compile/auto-compile.ts");
  const read = readBacklog(project);
  warnSkipped(read.skipped);
  if (file === undefined) return uncompiled(read.entries);
  const meant = [process.cwd(), project.root, project.dailyDir].flatMap((dir) =>
    [file, `${file}.md`].map((name) => realPath(path.resolve(dir, name))),
  );
  const log = listLogs(project).find((each) => meant.includes(each));
  if (!log) throw new UserError(`${file} is not a log. Give a file named YYYY-MM-DD*.md in ${project.dailyDir}.`);
  return uncompiled(read.entries.filter((entry) => entry.file === log));
}

async function runCompile(options: CompileFlags): Promise<void> {
  const project = await writableProject();
  if (options.again) return runAgain(project, options);
  if (options.markDone) {
    const { changesToMark } = await import("../learn/compile/publish.ts");
    const marked = await waitingEntries(project, options.file);
    const marks: Marks = new Map(marked.map((entry) => [entryKey(entry), { result: "skipped" }]));
    const mark = async (): Promise<void> => {
      transact(project, () => changesToMark(project, marked, marks));
      recordAttempt(project, { of: "batch", root: project.root, entries: marked, badReplies: 0 });
    };
    if (!options.dryRun) await whenIdle(project, mark);
    return printResult(options, { marked: marked.length }, () => [
      `${entries(marked.length)} ${options.dryRun ? "would be " : ""}marked as done.`,
    ]);
  }
  const { CODE_CHECKS } = await import("../code/checks.ts");
  const { compile } = await import("../learn/compile/compile.ts");
  const { showCompile } = await import("./reports.ts");
  const report = await whenIdle(project, async () =>
    compile(project, await waitingEntries(project, options.file), {
      ...options,
      caller: "person",
      code: CODE_CHECKS,
      onProgress: progress,
    }),
  );
  const { value, lines, failed } = showCompile(project, report, options.dryRun ?? false);
  printResult(options, value, () => lines);
  if (failed) process.exitCode = 1;
}

async function runAgain(project: Project, options: CompileFlags): Promise<void> {
  const { restoreLines } = await import("./again.ts");
  const { diffOf } = await import("./diffs.ts");
  const { colourDiff } = await import("./diffs.ts");
  const dryRun = options.dryRun ?? false;
  const { changes, restored, unrestored } = await whenIdle(project, async () => restoreLines(project, dryRun));
  const changed = changes.map((change) => diffOf(project.root, change));
  printResult(options, { changed, restored, unrestored, calls: 0, dryRun }, () => [
    ...changed.flatMap(({ path, diff }) => (dryRun ? colourDiff(diff) : `updated ${path}`)),
    ...(unrestored.length > 0
      ? [`The lines of ${unrestored.join(", ")} no longer fit. cwm compile works them in anew.`]
      : []),
    changed.length > 0
      ? `The lines of ${entries(restored.length)} ${dryRun ? "would be" : "are"} restored.`
      : "No compiled line is lost.",
  ]);
}

async function runReview(options: ReviewFlags): Promise<void> {
  const project = await writableProject();
  const { listShelved, switchDrafts } = await import("../history/draft-shelf.ts");
  switchDrafts(project);
  for (const { branch } of listShelved(project)) warn(`Drafts made on ${branch} wait for you on that branch.`);
  const verdict = (["accept", "reject", "done"] as const).find((name) => options[name]);
  if (verdict) {
    const { resolveDrafts } = await import("./review.ts");
    const settled = await whenIdle(project, async () => resolveDrafts(project, verdict));
    const verb = { accept: "accepted", reject: "rejected", done: "discarded" }[verdict];
    return printResult(options, { verdict, ...settled }, () => [
      ...settled.drafts.map((file) => `${verb} ${file}`),
      `${entries(settled.entries)} marked.`,
    ]);
  }
  const { readDrafts } = await import("../history/drafts.ts");
  const { diffOf } = await import("./diffs.ts");
  const { colourDiff } = await import("./diffs.ts");
  completeJournal(project);
  const set = readDrafts(project);
  const drafts = (set?.drafts ?? []).map((draft) => diffOf(project.root, draft));
  printResult(options, { drafts, entries: set?.marks.size ?? 0 }, () => [
    ...drafts.flatMap(({ diff }) => colourDiff(diff)),
    set
      ? `${count(drafts.length, "draft")} from ${entries(set.marks.size)}, which you may edit in _pending/. Settle with cwm review --accept, --reject or --done.`
      : "No drafts await review.",
  ]);
}
