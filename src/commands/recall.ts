import fs from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import type { Moment } from "../agents/host.ts";
import { fileMoments, shellMoments } from "../agents/moments.ts";
import { DEFAULT_HOST } from "../agents/table.ts";
import { count } from "../base/text.ts";
import { findModel } from "../model/client.ts";
import { readArticles } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { displayPath } from "../wiki/layout.ts";
import { currentProject, define, type Json, textOf, UsageError, warnSkipped } from "./command.ts";
import { type Line, printResult, progress, styled, warn } from "./output.ts";
import type { Hit } from "./search.ts";

const DEFAULT_LIMIT = 10;
const LIST_CHARS = 20_000;

export function addRecallCommands(program: Command): void {
  define(program, "search <words...>", "search the wiki, the logs and your auto-memory; - reads standard input", [
    "cwm search webhook retries",
    "cwm search src/billing/retry.ts --limit 3",
    "cwm search -- --no-verify",
  ])
    .option("--limit <n>", "show at most this many files", parseLimit, DEFAULT_LIMIT)
    .option("--or-list", "list the articles if nothing is found")
    .action(async (words: string[], options: Json & { limit: number; orList?: boolean }) => {
      const project = currentProject();
      const hits = await findHits(project, await textOf(words), options.limit);
      if (hits.length > 0 || !options.orList) return printResult(options, { hits }, () => showHits(hits));
      const { describePages } = await import("../recall/context.ts");
      const pages = readArticles(project).pages.map((page) => ({ ...page, path: displayPath(project, page.file) }));
      const articles = describePages(pages, LIST_CHARS);
      printResult(options, { hits, articles }, () => [
        `Nothing found. The wiki has ${count(pages.length, "article")}.`,
        ...articles,
      ]);
    });

  define(program, "recall", "show the lines that an agent would be given for a prompt, a file or an error", [
    "cwm recall --file src/billing/retry.ts",
    'cwm recall --prompt "why do refunds run twice?"',
    "npm test 2>&1 | cwm recall --error -",
  ])
    .option("--prompt <text>", "what the user types; - reads standard input")
    .option("--file <path>", "a file that the agent reads or edits")
    .option("--error <text>", "the output of a command that failed; - reads standard input")
    .action(showPush);

  define(program, "query <question...>", "answer a question from the wiki, with sources", [
    'cwm query "Why do we stop after 3 retries?"',
  ]).action(async (words: string[], options: Json) => {
    const project = currentProject();
    const question = await textOf(words);
    const model = findModel(project);
    if ("absent" in model) {
      warn(`There is no model, so these are search hits. ${model.absent}`);
      const hits = await findHits(project, question, DEFAULT_LIMIT);
      return printResult(options, { answer: null, sources: [], hits }, () => showHits(hits));
    }
    const { query } = await import("./query.ts");
    progress("Asking the model");
    const { answer, sources } = await query(project, question);
    printResult(options, { answer, sources }, () =>
      answer
        ? [answer, "", [styled("bold", "Sources")], ...sources.map((path) => `  ${path}`)]
        : ["The wiki does not know. cwm search also looks in the logs."],
    );
  });

  define(program, "memory", "show your personal auto-memory folder, its notes and the room left", [
    "cwm memory",
  ]).action(async (options: Json) => {
    const { describeMemory, readMemoryPages } = await import("../recall/memory.ts");
    const read = readMemoryPages(currentProject(), process.cwd());
    const memory = describeMemory(read);
    warnSkipped(read.skipped);
    printResult(options, memory, () => [
      [styled("bold", memory.dir)],
      ...(memory.unread ? [[styled("yellow", memory.unread.reason)]] : []),
      ...memory.entries.map(({ file, type, description, indexed, loads }): Line => {
        const why = indexed ? " (listed past the part of MEMORY.md that loads)" : " (not listed in MEMORY.md)";
        const unseen = loads ? "" : why;
        return [`  ${file} [${type ?? "no type"}] ${description}`, styled("yellow", unseen)];
      }),
      `${count(memory.entries.length, "note")}. MEMORY.md has room for ${count(memory.index.linesLeft, "more line")} and ${memory.index.charsLeft} characters.`,
      ...(memory.index.linesLeft > 0 && memory.index.charsLeft > 0
        ? []
        : ["It is full: Claude Code loads nothing past that. Merge or remove lines."]),
    ]);
  });
}

async function showPush(options: Json & { prompt?: string; file?: string; error?: string }): Promise<void> {
  const { prompt, file, error } = options;
  if ([prompt, file, error].every((given) => given === undefined)) {
    throw new UsageError("Say what to recall for: give --prompt TEXT, --file PATH or --error TEXT.");
  }
  const project = currentProject();
  const cwd = process.cwd();
  const promptOf = (text: string): Moment[] =>
    DEFAULT_HOST.readPayload({ hook_event_name: "UserPromptSubmit", prompt: text, cwd }, project.env).moments;
  // A path may be typed from here or from the root.
  const fileOf = (name: string): Moment[] => fileMoments([name], fs.existsSync(name) ? cwd : project.root);
  const moments = [
    ...(prompt === undefined ? [] : promptOf(await textOf([prompt]))),
    ...(file === undefined ? [] : fileOf(await textOf([file]))),
    ...(error === undefined ? [] : shellMoments({ command: "", output: await textOf([error]), failed: true }, cwd)),
  ];
  if (!project.config.recall) warn("CWM_RECALL is 0, so pushes are turned off.");
  const { composePush, findMatches } = await import("../recall/push/push.ts");
  const { body, lines } = composePush(project, findMatches(project, moments), { prints: new Set(), pushedChars: 0 });
  printResult(options, { lines }, () => (body.length > 0 ? body : ["Nothing would be pushed."]));
}

function parseLimit(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of 1 or more.");
}

async function findHits(project: Project, words: string, limit: number): Promise<Hit[]> {
  const { search } = await import("./search.ts");
  const { hits, skipped } = search(project, words, limit);
  warnSkipped(skipped);
  return hits;
}

function showHits(hits: Hit[]): Line[] {
  if (hits.length === 0) return ["Nothing found."];
  return hits.flatMap(({ path, title, lines }): Line[] => [
    [styled("cyan", path), "  ", styled("bold", title)],
    ...lines.map(
      ({ line, text, stale, corrected, unmerged }): Line => [
        styled("dim", `  ${line}: `),
        text,
        styled("yellow", stale ? ` [stale: ${stale}]` : ""),
        styled("yellow", corrected ? ` [corrected by a note of ${corrected}]` : ""),
        styled("yellow", unmerged ? ` [unmerged: ${unmerged}]` : ""),
      ],
    ),
  ]);
}
