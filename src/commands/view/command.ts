import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { count } from "../../base/text.ts";
import { currentProject, define, type Json, requireWiki } from "../command.ts";
import { printResult, progress, warn } from "../output.ts";

export function addViewCommand(program: Command): void {
  define(program, "view", "write the wiki as one HTML file that works offline", [
    "cwm view",
    "cwm view --out wiki.html",
  ])
    .option("--out <file>", "where to write it; by default, outside the repository")
    .action(async (options: Json & { out?: string }) => {
      const { writeView } = await import("./view.ts");
      progress("Rendering the wiki");
      const { file, data } = writeView(requireWiki(currentProject()), options.out, new Date());
      for (const caveat of data.caveats) warn(caveat);
      const [articles, entries] = [data.pages.length - Number(data.index >= 0), data.entries.length];
      printResult(options, { path: file, articles, entries, drafts: data.drafts.length }, () => [
        `Wrote ${count(articles, "article")} and ${count(entries, "entry", "entries")}. Open this in a browser:`,
        pathToFileURL(file).href,
      ]);
    });
}
