// `cwm verify`: the model judges lines by evidence that code gathers, and code checks its quotes.

import { UserError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { chunkBySize } from "../../base/lists.ts";
import { count } from "../../base/text.ts";
import { openRepository, type Repository } from "../../code/repository.ts";
import { findStaleSince } from "../../code/since.ts";
import { findStale, type StaleLine } from "../../code/stale.ts";
import { switchDrafts } from "../../history/drafts.ts";
import { modelRun } from "../../model/ask.ts";
import { prompt } from "../../model/prompts.ts";
import { readWiki } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { readCache, writeCache } from "../../project/state.ts";
import { ENVELOPE_CHARS, MAX_REQUEST_CHARS } from "../../recall/context.ts";
import { displayPath, isIndex, type Page } from "../../wiki/layout.ts";
import { findArticle } from "../mv/request.ts";
import { gatherEvidence, surveyCode } from "./evidence.ts";
import { type Checked, chooseLines, isAt, type WikiLine } from "./lines.ts";
import { changesNames, readRange } from "./range.ts";
import { openSource } from "./source.ts";
import {
  buildPrompt,
  type Case,
  type Correction,
  checkReply,
  draftCorrections,
  type Outcome,
  replySchema,
  showCase,
  sparingDecisions,
  type Verdict,
  withDrafts,
} from "./verdicts.ts";

/** `articles` are as the user typed them, in the folder `cwd`. None stands for all. `since` is a git ref. */
export type Options = {
  articles: string[];
  cwd: string;
  since?: string;
  dryRun: boolean;
  onProgress: (message: string) => void;
};
/** In a dry run a line has no verdict. `edit` is what was drafted for a wrong line, and `left` why nothing was. */
export type LineReport = { path: string; line: number; text: string; stale: boolean } & Partial<
  Pick<Verdict, "verdict" | "reason" | "quote"> & { edit: Correction["kind"]; left: string }
>;
/**
 * `unchanged` counts the lines that were checked before on the same evidence, and `waiting` those that are left for
 * another run. In a dry run `calls` and `tokens` are an estimate. `failure` says why the run stopped.
 */
export type Report = {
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

export async function verify(project: Project, options: Options): Promise<Report> {
  const repository = openRepository(project);
  if (!("head" in repository)) throw new UserError(`cwm verify reads the code through git. ${repository.incomplete}`);
  if (!options.dryRun) switchDrafts(project);
  options.onProgress("Gathering evidence");
  const checked = readCache<Checked>(project, CHECKED) ?? {};
  const { lines, cases } = await gatherCases(repository, options, checked);
  // To name an article is to ask again.
  const isUnchanged = ({ line, evidence }: Case): boolean =>
    options.articles.length === 0 && checked[line.key]?.evidence === hash(evidence);
  const unchanged = cases.filter(isUnchanged);
  const system = prompt("verify", project.config.language);
  const batches = toBatches(
    cases.filter((each) => !isUnchanged(each)),
    MAX_REQUEST_CHARS - ENVELOPE_CHARS - system.length,
  ).slice(0, MAX_CALLS);

  const editable = lines.flatMap((line) => (isIndex(line.page) ? [] : line.stale));
  const run = options.dryRun ? estimate(project, batches) : await ask(project, editable, batches, options.onProgress);
  if (!options.dryRun) remember(project, checked, [...unchanged, ...run.settled]);
  const { settled: _, ...report } = run;
  return { ...report, unchanged: unchanged.length, waiting: lines.length - unchanged.length - run.lines.length };
}

function choosePages(project: Project, { articles, cwd }: Options): Page[] {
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
async function gatherCases(
  repository: Repository,
  options: Options,
  checked: Checked,
): Promise<{ lines: WikiLine[]; cases: Case[] }> {
  const { project } = repository;
  const pages = choosePages(withDrafts(project), options);
  const change = options.since === undefined ? undefined : findStaleSince(project, pages, options.since);
  const { stale, incomplete, failed } = change ?? findStale(project, pages);
  if (failed) throw new UserError(incomplete);
  const source = openSource(repository);
  const range = change?.base ? await readRange(repository, source, change.base) : undefined;
  const isDue = (line: WikiLine): boolean =>
    !range || line.stale.length > 0 || change?.touched.some((place) => isAt(line, place)) || changesNames(range, line);
  const lines = chooseLines(pages, stale, checked).filter(isDue);
  const first = lines.slice(0, MAX_CALLS * MAX_LINES_A_CALL);
  const survey = surveyCode(repository, source, first, range);
  const cases: Case[] = [];
  for (const line of first) cases.push({ line, evidence: await gatherEvidence(survey, line) });
  return { lines, cases };
}

function toBatches(cases: Case[], room: number): Case[][] {
  return chunkBySize(cases, {
    sizeOf: (each) => showCase(each, MAX_LINES_A_CALL).length + 2,
    maxSize: room,
    mayJoin: (batch) => batch.length < MAX_LINES_A_CALL,
  });
}

/** `settled` are the cases that need not be asked again while their evidence stays the same. */
type Run = Omit<Report, "unchanged" | "waiting"> & { settled: Case[] };

function estimate(project: Project, batches: Case[][]): Run {
  const fixed = prompt("verify", project.config.language).length + ENVELOPE_CHARS;
  const chars = batches.reduce((sum, batch) => sum + fixed + buildPrompt(batch).length, 0);
  const lines = batches.flat().map(({ line }) => reportOf(project, line));
  return { lines, calls: batches.length, tokens: Math.round(chars / CHARS_A_TOKEN), settled: [] };
}

/** Each reply is drafted at once, so a later failure loses none. */
async function ask(
  project: Project,
  stale: StaleLine[],
  batches: Case[][],
  onProgress: Options["onProgress"],
): Promise<Run> {
  const run = { lines: [] as LineReport[], settled: [] as Case[] };
  const model = modelRun({ caller: "person" });
  const system = prompt("verify", project.config.language);
  for (const batch of batches) {
    onProgress(`Checking ${count(batch.length, "line")}: request ${model.spent.calls + 1} of ${batches.length}`);
    const reply = await model.ask(project, { system, prompt: buildPrompt(batch), schema: replySchema });
    if (reply.kind !== "ok") return { ...run, ...model.spent, failure: reply.cause };
    const verdicts = sparingDecisions(project, checkReply(batch, reply.value));
    const outcomes = draftCorrections(project, stale, verdicts);
    run.lines.push(...verdicts.map((verdict) => reportOfVerdict(project, verdict, outcomes.get(verdict))));
    run.settled.push(...batch.filter((_, index) => verdicts[index]?.verdict !== "wrong" && !verdicts[index]?.refused));
  }
  return { ...run, ...model.spent };
}

function remember(project: Project, checked: Checked, cases: Case[]): void {
  const at = Date.now();
  const now = cases.map(({ line, evidence }) => [line.key, { at, evidence: hash(evidence) }]);
  writeCache(project, CHECKED, { ...checked, ...Object.fromEntries(now) });
}

function reportOf(project: Project, { page, block, stale }: WikiLine): LineReport {
  return { path: displayPath(project, page.file), line: block.start + 1, text: block.words, stale: stale.length > 0 };
}

function reportOfVerdict(project: Project, { line, verdict, reason, quote }: Verdict, outcome?: Outcome): LineReport {
  return { ...reportOf(project, line), verdict, reason, quote, ...outcome };
}
