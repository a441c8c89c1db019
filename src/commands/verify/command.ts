// `cwm verify`: the model judges lines by evidence that code gathers, and code checks its quotes.

import { UserError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { chunkBySize } from "../../base/lists.ts";
import { clip, count } from "../../base/text.ts";
import { openRepository, type Repository } from "../../code/repository.ts";
import { findStaleSince } from "../../code/since.ts";
import { createDecisionTest, findStale } from "../../code/stale.ts";
import { switchDrafts } from "../../history/drafts.ts";
import { modelRun } from "../../model/ask.ts";
import { prompt } from "../../model/prompts.ts";
import { readWiki } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { readCache, writeCache } from "../../project/state.ts";
import { ENVELOPE_CHARS, MAX_REQUEST_CHARS } from "../../recall/context.ts";
import { displayPath, isIndex, type Page } from "../../wiki/layout.ts";
import { type Call, currentProject, type Result, requireWiki, whenIdle } from "../command.ts";
import { annotate, type LintFinding } from "../lint/findings.ts";
import { findArticle } from "../mv/request.ts";
import { type Line, styled } from "../output.ts";
import { evidenceFor, surveyCode } from "./evidence.ts";
import { chooseLines, isInRange, type LastChecks, type WikiLine } from "./lines.ts";
import { createCodeReader, readRange } from "./source.ts";
import {
  buildPrompt,
  type Case,
  checkReply,
  draftCorrections,
  type LineVerdict,
  type Remedy,
  replySchema,
  showCase,
  sparingDecision,
  withDrafts,
} from "./verdicts.ts";

/** `since` is a git ref. */
type Flags = { dryRun?: boolean; since?: string };
/** In a dry run a line has no verdict. `edit` is what was drafted for a wrong line, and `left` why nothing was. */
type LineReport = { path: string; line: number; text: string; stale: boolean } & Partial<
  Pick<LineVerdict, "verdict" | "reason" | "quote"> & { edit: Remedy["kind"]; left: string }
>;
/**
 * `unchanged` counts the lines that were checked before on the same evidence, and `waiting` those that are left for
 * another run. In a dry run `calls` and `tokens` are an estimate. `failure` says why the run stopped.
 */
type Report = {
  lines: LineReport[];
  unchanged: number;
  waiting: number;
  calls: number;
  tokens: number;
  costUsd?: number;
  failure?: string;
};

const CHECKED = "verified.json";
const MAX_CALLS = 10;
const MAX_LINES_A_CALL = 15;
const CHARS_A_TOKEN = 3.5;
const MAX_TEXT_CHARS = 100;
const EDITS = { doubt: "labelled as doubted", retire: "removed", rename: "the name is changed" };

export async function run(call: Call<Flags>): Promise<Result> {
  const { dryRun } = call.flags;
  const project = requireWiki(currentProject(call));
  const report = await (dryRun ? verify(call, project) : whenIdle(call, project, () => verify(call, project)));
  const { unchanged, waiting, failure } = report;
  if (failure) call.warn(failure);
  const wrong = report.lines.filter(({ verdict }) => verdict === "wrong");
  const lines = [
    ...(annotate(call, project, wrong.map(toFinding)) ?? wrong.flatMap(showWrong)),
    ...(dryRun ? showEstimate(report) : showVerdicts(report)),
    unchanged > 0 && `Left out ${count(unchanged, "line")} whose evidence is as it was at the last check.`,
    waiting > 0 && `${count(waiting, "more line")} to go: run cwm verify again.`,
  ];
  return { value: report, lines, failed: Boolean(failure) };
}

async function verify(call: Call<Flags>, project: Project): Promise<Report> {
  const repository = openRepository(project);
  if (!("head" in repository)) throw new UserError(`cwm verify reads the code through git. ${repository.incomplete}`);
  if (!call.flags.dryRun) switchDrafts(project);
  call.progress("Gathering evidence");
  const checked = readCache<LastChecks>(project, CHECKED) ?? {};
  const { lines, cases } = await gatherCases(call, repository, checked);
  // To name an article is to ask again.
  const isUnchanged = ({ line, evidence }: Case): boolean =>
    call.args.length === 0 && checked[line.key]?.evidence === hash(evidence);
  const unchanged = cases.filter(isUnchanged);
  const system = prompt("verify", project.config.language);
  const fixedChars = ENVELOPE_CHARS + system.length;
  const due = cases.filter((each) => !isUnchanged(each));
  const batches = chunkBySize(due, {
    sizeOf: (each) => showCase(each, MAX_LINES_A_CALL).length + 2,
    maxSize: MAX_REQUEST_CHARS - fixedChars,
    mayJoin: (batch) => batch.length < MAX_LINES_A_CALL,
  }).slice(0, MAX_CALLS);
  const reportOn = (done: LineReport[], spent: Pick<Report, "calls" | "tokens">, failure?: string): Report => {
    const waiting = lines.length - unchanged.length - done.length;
    return { lines: done, ...spent, unchanged: unchanged.length, waiting, failure };
  };

  if (call.flags.dryRun) {
    const chars = batches.reduce((sum, batch) => sum + fixedChars + buildPrompt(batch).length, 0);
    const described = batches.flat().map(({ line }) => describeLine(project, line));
    return reportOn(described, { calls: batches.length, tokens: Math.round(chars / CHARS_A_TOKEN) });
  }
  const settle = (settled: Case[]): void => {
    for (const { line, evidence } of settled) checked[line.key] = { at: Date.now(), evidence: hash(evidence) };
    writeCache(project, CHECKED, checked);
  };
  settle(unchanged);
  const editable = lines.flatMap((line) => (isIndex(line.page) ? [] : line.stale));
  const model = modelRun({ caller: "person" });
  const isDecision = createDecisionTest(project);
  const done: LineReport[] = [];
  // Each reply is drafted and recorded at once, so a later failure or a kill loses none.
  for (const batch of batches) {
    call.progress(`Checking ${count(batch.length, "line")}: request ${model.spent.calls + 1} of ${batches.length}`);
    const reply = await model.ask(project, { system, prompt: buildPrompt(batch), schema: replySchema });
    if (reply.kind !== "ok") return reportOn(done, model.spent, reply.cause);
    const verdicts = checkReply(batch, reply.value).map((each) => sparingDecision(each, isDecision));
    const outcomes = draftCorrections(project, editable, verdicts);
    settle(batch.filter((_, index) => verdicts[index]?.verdict !== "wrong" && !verdicts[index]?.refused));
    for (const each of verdicts) {
      const { line, verdict, reason, quote } = each;
      done.push({ ...describeLine(project, line), verdict, reason, quote, ...outcomes.get(each) });
    }
  }
  return reportOn(done, model.spent);
}

function describeLine(project: Project, { page, block, stale }: WikiLine): LineReport {
  return { path: displayPath(project, page.file), line: block.start + 1, text: block.words, stale: stale.length > 0 };
}

/** No article stands for all. */
function choosePages(project: Project, { args: articles, cwd }: Call): Page[] {
  const { pages } = readWiki(project);
  if (articles.length === 0) return pages;
  const named = articles.map((name) => {
    const file = findArticle(project, name, cwd);
    const page = pages.find((each) => each.file === file);
    if (page) return page;
    throw new UserError(`There is no readable article ${name} in ${project.knowledgeDir}. Give its path from there.`);
  });
  return [...new Set(named)];
}

/** All the lines that are due, and the evidence for as many as one run can check. */
async function gatherCases(call: Call<Flags>, repository: Repository, checked: LastChecks) {
  const { project } = repository;
  const { since } = call.flags;
  const pages = choosePages(withDrafts(project), call);
  const change = since === undefined ? undefined : findStaleSince(project, pages, since);
  const { stale, incomplete, failed } = change ?? findStale(project, pages);
  if (failed) throw new UserError(incomplete);
  const source = createCodeReader(repository);
  const range = change?.base ? await readRange(repository, source, change.base) : undefined;
  const places = [...stale, ...(change?.touched ?? [])];
  const all = chooseLines(pages, [...stale, ...(change?.older ?? [])], checked);
  const lines = range ? all.filter((line) => isInRange(line, range, places)) : all;
  const first = lines.slice(0, MAX_CALLS * MAX_LINES_A_CALL);
  const survey = surveyCode(repository, source, first, range);
  const cases: Case[] = [];
  for (const line of first) cases.push({ line, evidence: await evidenceFor(survey, line) });
  return { lines, cases };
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
    lines.some(({ edit }) => edit) && "The corrections are drafts. Run cwm review to see them.",
  ];
}

function toFinding({ path, line, reason, quote }: LineReport): LintFinding {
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
