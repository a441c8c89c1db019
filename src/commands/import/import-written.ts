// `cwm import --git` and `cwm import FILE.md`.

import { clip, count } from "../../base/text.ts";
import { hasDrafts } from "../../learn/compile/backlog.ts";
import type { Project } from "../../project/project.ts";
import { currentProject, type Json, requireWiki, whenIdle, writableProject } from "../command.ts";
import { type Line, printResult, progress } from "../output.ts";
import type { ImportPlan, ImportReport } from "./written.ts";

export type ImportFlags = Json & { git?: boolean; all?: boolean; since?: number; dryRun?: boolean };
/** `value` and `lines` say what there is to import. */
type Found = { plan: ImportPlan; value: object; lines: string[] };

const MAX_SUBJECT_CHARS = 72;

export async function importWritten(documents: string[], flags: ImportFlags): Promise<void> {
  if (flags.dryRun) return showPlan(await find(currentProject(), documents, flags), flags);
  const { runImport } = await import("./written.ts");
  const project = requireWiki(await writableProject());
  await whenIdle(project, async () => {
    const found = await find(project, documents, flags);
    await showReport(project, found, await runImport(project, found.plan, progress), flags);
  });
}

async function find(project: Project, documents: string[], flags: ImportFlags): Promise<Found> {
  const { withoutRead } = await import("./candidates.ts");
  const { pickCommits } = await import("./commits.ts");
  const { pickDocuments } = await import("./documents.ts");
  const { planImport } = await import("./written.ts");
  const { picked, passedOver } = flags.git
    ? pickCommits(project, flags)
    : { picked: pickDocuments(project, documents, new Date()), passedOver: 0 };
  const unread = withoutRead(project, picked);
  const noun = flags.git ? "commit" : "document";
  const known = picked.length - unread.length;
  const lines = [
    picked.length === 0
      ? "Nothing to import: no commit here is a revert, or a fix whose message says why."
      : `${count(unread.length, `new ${noun}`)} to read${known > 0 ? `; ${known} read before` : ""}.`,
    ...(passedOver > 0 ? [`${count(passedOver, "less likely commit")} left out; --all takes those too.`] : []),
  ];
  const value = { [`${noun}s`]: unread.map(({ name }) => name), known, passedOver };
  return { plan: await planImport(project, unread), value, lines };
}

function showPlan({ plan: { reads, chars, maxCalls }, value, lines }: Found, flags: ImportFlags): void {
  const most = reads.length > 0 ? maxCalls : 0;
  const listed = reads
    .flat()
    .map(({ name, messages }) => `  ${name} ${clip(messages[0]?.text.split("\n")[0] ?? "", MAX_SUBJECT_CHARS)}`);
  const cost = `Reading ${chars} characters takes ${count(reads.length, "model call")}; with repairs and compile, at most ${most}.`;
  printResult(flags, { ...value, chars, calls: reads.length, maxCalls: most, dryRun: true }, () => [
    ...listed,
    ...lines,
    most > 0 ? cost : "That takes no model call.",
  ]);
}

async function showReport(project: Project, found: Found, report: ImportReport, flags: ImportFlags): Promise<void> {
  const { showCompile } = await import("../reports.ts");
  const { entries, dropped, failure, compiled } = report;
  const shown = compiled && showCompile(project, compiled, false);
  const total = (field: "calls" | "tokens" | "costUsd"): number => report[field] + (compiled?.[field] ?? 0);
  const spent = { calls: total("calls"), tokens: total("tokens"), costUsd: total("costUsd") };
  const unproven = dropped > 0 ? `, and dropped ${count(dropped, "note")}` : "";
  const lines: Line[] = [...found.lines];
  if (report.calls > 0)
    lines.push(`Wrote ${count(entries, "entry", "entries")} in ${count(report.calls, "model call")}${unproven}.`);
  if (failure) lines.push(`The import stopped: ${failure} Run it again to go on.`);
  if (shown) lines.push(...shown.lines);
  else if (entries > 0 && hasDrafts(project))
    lines.push("Earlier drafts await you. Run cwm review, then cwm compile for the drafts of these.");
  const value = {
    ...found.value,
    entries,
    dropped,
    ...spent,
    stopped: failure ?? null,
    compiled: shown?.value ?? null,
    dryRun: false,
  };
  printResult(flags, value, () => lines);
  if (failure || shown?.failed) process.exitCode = 1;
}
