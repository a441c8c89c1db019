import { clip, count } from "../../base/text.ts";
import { type Call, currentProject, type Result, requireWiki, whenIdle } from "../command.ts";
import { annotate } from "../lint/annotations.ts";
import type { Finding } from "../lint/lint.ts";
import { type Line, styled } from "../output.ts";
import type { LineReport, Report } from "./verify.ts";
import { verify } from "./verify.ts";

const MAX_TEXT_CHARS = 100;
const EDITS = { doubt: "labelled as doubted", retire: "removed", rename: "the name is changed" };

export async function run(call: Call<{ dryRun?: boolean; since?: string }>): Promise<Result> {
  const { dryRun = false, since } = call.flags;
  const project = requireWiki(currentProject(call));
  const check = (): Promise<Report> =>
    verify(project, { articles: call.args, cwd: call.cwd, since, dryRun, onProgress: call.progress });
  const report = await (dryRun ? check() : whenIdle(call, project, check));
  if (report.failure) call.warn(report.failure);
  const wrong = report.lines.filter(({ verdict }) => verdict === "wrong");
  const lines = [
    ...(annotate(call, project, wrong.map(toFinding)) ?? wrong.flatMap(showWrong)),
    ...(dryRun ? showEstimate(report) : showVerdicts(report)),
    ...showRest(report),
  ];
  return { value: report, lines, failed: Boolean(report.failure) };
}

function showEstimate({ lines, calls, tokens }: Report): Line[] {
  const stale = lines.filter((line) => line.stale).length;
  const cost = `${count(calls, "model call")} and about ${count(tokens, "input token")}`;
  return [`Would check ${count(lines.length, "line")}, ${stale} of them stale, with ${cost}. Nothing was sent.`];
}

function showVerdicts({ lines, calls, tokens }: Report): Line[] {
  const amountOf = (wanted: LineReport["verdict"]): number => lines.filter(({ verdict }) => verdict === wanted).length;
  const tally = `${amountOf("holds")} borne out, ${amountOf("wrong")} wrong, ${amountOf("unknown")} undecided`;
  return [
    `Checked ${count(lines.length, "line")} with ${count(calls, "model call")} (${count(tokens, "token")}): ${tally}.`,
    ...(lines.some(({ edit }) => edit) ? ["The corrections are drafts. Run cwm review to see them."] : []),
  ];
}

function toFinding({ path, line, reason, quote }: LineReport): Finding {
  return { rule: "verify", severity: "warning", path, line, message: `${reason} Evidence: ${quote}` };
}

function showWrong({ path, line, text, reason, quote, edit, left }: LineReport): Line[] {
  return [
    [styled("cyan", `${path}:${line} `), clip(text, MAX_TEXT_CHARS)],
    [styled("yellow", "  wrong: "), reason ?? ""],
    [styled("dim", `  evidence: ${quote}`)],
    edit ? `  in the draft: ${EDITS[edit]}` : `  not changed: ${left}`,
  ];
}

function showRest({ unchanged, waiting }: Report): Line[] {
  return [
    unchanged > 0 && `Left out ${count(unchanged, "line")} whose evidence is as it was at the last check.`,
    waiting > 0 && `${count(waiting, "more line")} to go: run cwm verify again.`,
  ].filter((line) => line !== false);
}
