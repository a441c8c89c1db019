import { readWikiPages } from "../../project/pages.ts";
import { type Call, currentProject, type Result, warnSkipped } from "../command.ts";
import { type Line, styled } from "../output.ts";
import type { Why } from "./explain.ts";
import { why } from "./explain.ts";

export function run(call: Call): Result {
  const project = currentProject(call);
  const { pages, skipped } = readWikiPages(project);
  warnSkipped(call, skipped);
  const result = why(project, pages, call.args[0] ?? "", call.cwd);
  if (result.incomplete) call.warn(result.incomplete);
  return { value: result, lines: showWhy(result) };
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
