// What flush and compile did, for people and as JSON.
import { relativePath } from "../base/files.ts";
import { clip, count, oneLine } from "../base/text.ts";
import { type CompileReport, noticesOf } from "../learn/compile/report.ts";
import type { WorkReport } from "../learn/worker.ts";
import type { Project } from "../project/project.ts";
import { actionOf, colourDiff, diffOf } from "./changes.ts";
import type { Result } from "./command.ts";
import { type Line, styled, tagged } from "./output.ts";

const MAX_NOTE_CHARS = 80;
const STAYS = "The entry stays in its log; cwm compile tries it again.";
const TIDIED = "Removed what forgotten or rejected entries alone supported, and the labels of merged branches. ";

const spent = (tokens: number, costUsd: number): string => `${tokens} tokens, $${costUsd.toFixed(4)}`;

export function showCompile(project: Project, report: CompileReport, dryRun: boolean): Result {
  const { changes, drafted, stopped, ...rest } = report;
  const { compiled, calls, waiting, skipped, parked } = report;
  const changed = changes.map((change) => ({
    ...diffOf(project.root, change),
    action: drafted.includes(change.file) ? "drafted" : actionOf(change),
  }));
  const lines: Line[] = [
    ...changed.flatMap(({ path, action, diff }) => (dryRun ? colourDiff(diff) : [tagged("green", action, path)])),
    ...skipped.map(({ entry, text, reason }) =>
      tagged("dim", "skipped", `${entry} "${clip(oneLine(text), MAX_NOTE_CHARS)}": ${oneLine(reason)}`),
    ),
    ...parked.map(({ entry, cause }) => tagged("red", "parked", `${entry}: ${cause} ${STAYS}`)),
    ...noticesOf(project, report).map((notice): Line => [styled("yellow", notice)]),
    report.shrank && (report.hold ?? "A plan would shrink an article by over a third, so it waits for you."),
    stopped && `${count(waiting, "entry", "entries")} left waiting. ${stopped.cause}`,
    compiled + calls + waiting + parked.length === 0
      ? `${changes.length > 0 ? TIDIED : ""}Nothing to compile.`
      : `${count(compiled, "entry", "entries")} compiled in ${count(calls, "model call")} (${spent(report.tokens, report.costUsd)}).`,
    dryRun ? "Dry run: nothing was written." : drafted.length > 0 && "Drafts await you: run cwm review.",
  ];
  const paths = drafted.map((file) => relativePath(project.root, file));
  const value = { changed, drafted: paths, ...rest, stopped: stopped?.cause ?? null, dryRun };
  return { value, lines, failed: parked.length > 0 || stopped?.failed === true };
}

export function showWork(project: Project, { flushed, compiled, errors }: WorkReport): Result {
  const compiles = compiled.map((report) => showCompile(project, report, false));
  const total = (field: "tokens" | "costUsd"): number => flushed.reduce((sum, each) => sum + (each[field] ?? 0), 0);
  const lines: Line[] = [
    ...flushed.map(({ session, outcome, notes, dropped, detail }): Line => {
      const unproven = dropped ? ` (${count(dropped, "note")} dropped for want of a quote)` : "";
      const said =
        detail ??
        (outcome === "DUPLICATE" ? "already in the log" : notes ? count(notes, "note") : "nothing worth keeping");
      return tagged(detail ? "yellow" : "green", outcome, `session ${session.slice(0, 8)}: ${said}${unproven}`);
    }),
    total("tokens") > 0 && `Flush used ${spent(total("tokens"), total("costUsd"))}.`,
    ...compiles.flatMap((shown) => shown.lines),
    ...[...new Set(errors)].map((error) => tagged("red", "ERROR", error)),
  ];
  const stuck = flushed.some(({ outcome }) => outcome === "DELAYED" || outcome === "PARKED");
  const records = flushed.map(({ stopsAll: _, root: __, ...record }) => record);
  const value = { flushed: records, compiled: compiles.map((shown) => shown.value), errors };
  return { value, lines, failed: stuck || errors.length > 0 || compiles.some(({ failed }) => failed) };
}
