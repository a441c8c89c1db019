import path from "node:path";
import { pathToFileURL } from "node:url";
import { count } from "../../base/text.ts";
import { type Call, currentProject, type Result, requireWiki } from "../command.ts";
import type { Line } from "../output.ts";
import { writeView } from "./view.ts";

export function run(call: Call<{ out?: string }>): Result {
  call.progress("Rendering the wiki");
  const out = call.flags.out === undefined ? undefined : path.resolve(call.cwd, call.flags.out);
  const { file, data } = writeView(requireWiki(currentProject(call)), out, new Date());
  for (const caveat of data.caveats) call.warn(caveat);
  const [articles, entries] = [data.pages.length - Number(data.index >= 0), data.entries.length];
  const lines: Line[] = [
    `Wrote ${count(articles, "article")} and ${count(entries, "entry", "entries")}. Open this in a browser:`,
    pathToFileURL(file).href,
  ];
  return { value: { path: file, articles, entries, drafts: data.drafts.length }, lines };
}
