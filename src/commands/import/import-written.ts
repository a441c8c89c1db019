// `cwm import --git` and `cwm import FILE.md`.

import { clip, count } from "../../base/text.ts";
import { hasDrafts } from "../../learn/compile/backlog.ts";
import type { Project } from "../../project/project.ts";
import { type Call, currentProject, type Result, requireWiki, whenIdle } from "../command.ts";
import type { Line } from "../output.ts";
import { showCompile } from "../reports.ts";
import { withoutRead } from "./candidates.ts";
import { pickCommits } from "./commits.ts";
import { pickDocuments } from "./documents.ts";
import type { ImportPlan, ImportReport } from "./written.ts";
import { planImport, runImport } from "./written.ts";

export type ImportFlags = { git?: boolean; all?: boolean; since?: number; dryRun?: boolean };
/** `value` and `lines` say what there is to import. */
type Found = { plan: ImportPlan; value: object; lines: string[] };

const MAX_SUBJECT_CHARS = 72;

export async function importWritten(call: Call<ImportFlags>): Promise<Result> {
  if (call.flags.dryRun) return showPlan(await find(call, currentProject(call)));
  const project = requireWiki(currentProject(call));
  return whenIdle(call, project, async () => {
    const found = await find(call, project);
    return showReport(project, found, await runImport(project, found.plan, call.progress));
  });
}

async function find({ args, flags, cwd }: Call<ImportFlags>, project: Project): Promise<Found> {
  const { picked, passedOver } = flags.git
    ? pickCommits(project, flags)
    : { picked: pickDocuments(project, cwd, args, new Date()), passedOver: 0 };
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

function showPlan({ plan: { reads, chars, maxCalls }, ...found }: Found): Result {
  const most = reads.length > 0 ? maxCalls : 0;
  const listed = reads
    .flat()
    .map(({ name, messages }) => `  ${name} ${clip(messages[0]?.text.split("\n")[0] ?? "", MAX_SUBJECT_CHARS)}`);
  const cost = `Reading ${chars} characters takes ${count(reads.length, "model call")}; with repairs and compile, at most ${most}.`;
  const lines: Line[] = [...listed, ...found.lines, most > 0 ? cost : "That takes no model call."];
  return { value: { ...found.value, chars, calls: reads.length, maxCalls: most, dryRun: true }, lines };
}

function showReport(project: Project, found: Found, report: ImportReport): Result {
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
  return { value, lines, failed: Boolean(failure || shown?.failed) };
}
