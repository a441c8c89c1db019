import type { Command } from "commander";
import { readWikiPages } from "../../project/pages.ts";
import { currentProject, define, type Json, warnSkipped } from "../command.ts";
import { type Line, printResult, styled, warn } from "../output.ts";
import { addVerifyCommand } from "../verify/command.ts";
import type { Why } from "./explain.ts";

export function addWhyCommand(program: Command): void {
  define(program, "why <path>", "show what the wiki says about a source file, with dates and sources", [
    "cwm why src/billing/retry.ts",
  ]).action(async (given: string, options: Json) => {
    const { why } = await import("./explain.ts");
    const project = currentProject();
    const { pages, skipped } = readWikiPages(project);
    warnSkipped(skipped);
    const result = why(project, pages, given, process.cwd());
    if (result.incomplete) warn(result.incomplete);
    printResult(options, result, () => showWhy(result));
  });
  addVerifyCommand(program);
}

function showWhy({ path, exists, articles }: Why): Line[] {
  if (articles.length === 0) {
    return [
      `No article cites ${path}${exists ? "" : ", and there is no such file"}. cwm search also looks in the logs.`,
    ];
  }
  return articles.flatMap((article): Line[] => [
    [styled("cyan", article.path), "  ", styled("bold", article.title)],
    ...article.lines.flatMap(({ line, text, date, sources, stale }): Line[] => {
      const origins = sources.map(({ date, id, path, title, by }) =>
        [title ? `${date} ${title}` : date, by, path ? `${path}#${id}` : `entry ${id}`].filter(Boolean).join(", "),
      );
      if (origins.length === 0 && date) origins.push(`${date}, by git history`);
      return [
        [styled("dim", `  ${line}: `), text, styled("yellow", stale ? ` (stale: ${stale})` : "")],
        ...origins.map((origin) => [styled("dim", `      ${origin}`)]),
      ];
    }),
  ]);
}
