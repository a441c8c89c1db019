import * as z from "zod";
import { UserError } from "../base/errors.ts";
import { frame } from "../base/text.ts";
import { refreshStaleMarks } from "../code/checks.ts";
import { askModel } from "../model/ask.ts";
import { findModel } from "../model/client.ts";
import { prompt } from "../model/prompts.ts";
import { readWiki } from "../project/articles.ts";
import type { Project } from "../project/project.ts";
import { ENVELOPE_CHARS, listPages, MAX_REQUEST_CHARS, orderPages, showPages } from "../recall/context.ts";
import { withStaleLabel } from "../recall/shown.ts";
import { readStaleMarks } from "../recall/stale-marks.ts";
import { displayPath, type Page } from "../wiki/layout.ts";
import { type Call, currentProject, DEFAULT_HITS, type Result, readArgument, warnSkipped } from "./command.ts";
import { styled } from "./output.ts";
import { search, showHits } from "./search.ts";

/** `answer` is null where the wiki does not know. `sources` are from the root, and exist. */
type QueryResult = { answer: string | null; sources: string[] };

const QUESTION = { name: "A question", chars: 2000, cure: "Shorten it." };
const MAX_TURNS = 3;
const LIST_CHARS = 12_000;
const ARTICLE_CHARS = 20_000;

const replySchema = z.object({
  read: z.array(z.string()).default([]),
  answer: z.string().default(""),
  sources: z.array(z.string()).default([]),
});

export async function run(call: Call): Promise<Result> {
  const project = currentProject(call);
  const question = await readArgument(call, call.args, QUESTION);
  const model = findModel(project);
  if ("absent" in model) {
    call.warn(`There is no model, so these are search hits. ${model.absent}`);
    const { hits, skipped } = search(project, question, DEFAULT_HITS);
    warnSkipped(call, skipped);
    return { value: { answer: null, sources: [], hits }, lines: showHits(hits) };
  }
  call.progress("Asking the model");
  const { answer, sources } = await query(project, question);
  const lines = answer
    ? [answer, "", [styled("bold", "Sources")], ...sources.map((path) => `  ${path}`)]
    : ["The wiki does not know. cwm search also looks in the logs."];
  return { value: { answer, sources }, lines };
}

async function query(project: Project, question: string): Promise<QueryResult> {
  const pages = readMarkedPages(project);
  if (pages.length === 0) return { answer: null, sources: [] };
  const named = (paths: string[]): Page[] =>
    pages.filter((page) =>
      paths.some((given) => [page.path, displayPath(project, page.file)].includes(given.replace(/#.*/, ""))),
    );

  const system = prompt("query", project.config.language);
  const head = `Question:\n${frame("question", question)}`;
  const room = MAX_REQUEST_CHARS - ENVELOPE_CHARS - system.length - head.length;
  const { ordered, matched } = orderPages(pages, [question]);
  const whole = showPages(ordered, question, room, () => Infinity);
  const fits = whole.shown.length === pages.length && !whole.text.includes('partial="true"');
  // A wiki that does not fit is shown as a list, with the pages that the model asks for and those that match.
  const list = listPages(ordered, LIST_CHARS);
  let chosen = ordered.slice(0, matched);
  const showChosen = (): string => showPages(chosen, question, room - list.length, () => ARTICLE_CHARS).text;
  const show = (): string => (fits ? whole.text : `${list}\n${showChosen()}`);
  for (let turn = 1; turn <= MAX_TURNS; turn++) {
    const last = fits || turn === MAX_TURNS ? "<cwm-final/>" : "";
    const request = [head, show(), last].join("\n");
    const reply = await askModel(project, { system, prompt: request, schema: replySchema });
    if (reply.kind !== "ok") throw new UserError(`${reply.cause} cwm search works without the model.`);
    const { read, answer, sources } = reply.value;
    const cited = named(sources).map((page) => displayPath(project, page.file));
    // An answer that no page of the wiki supports is the model's own, and is not passed on.
    if (answer.trim() && cited.length > 0) return { answer: answer.trim(), sources: cited };
    if (fits || named(read).length === 0) break;
    chosen = [...new Set([...named(read), ...chosen])];
  }
  return { answer: null, sources: [] };
}

/** The wiki, with the reason at the end of each stale line. */
function readMarkedPages(project: Project): Page[] {
  refreshStaleMarks(project);
  const staleReason = readStaleMarks(project);
  return readWiki(project).pages.map((page) => ({
    ...page,
    text: page.text.replace(/.+/g, (line) => withStaleLabel(line, staleReason(page.path, line))),
  }));
}
