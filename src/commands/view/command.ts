import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import style from "../../../templates/view.css?raw";
import shell from "../../../templates/view.html?raw";
import { UserError } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { fill } from "../../base/template.ts";
import { count } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { ensureState, viewPath } from "../../project/state.ts";
import { type Call, currentProject, type Result, requireWiki } from "../command.ts";
import type { Line } from "../output.ts";
import script from "./browser/main.ts?bundle";
import { collect } from "./collect.ts";
import type { ViewData } from "./data.ts";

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

/** Writes the page to `out`, or else into the state folder. */
function writeView(project: Project, out: string | undefined, now: Date): { file: string; data: ViewData } {
  const file = out ?? viewPath(project);
  if (!/\.html?$/i.test(file) && fs.existsSync(file)) {
    throw new UserError(`${file} exists, and is not an HTML file. Give --out a name that ends in .html.`);
  }
  if (out === undefined) ensureState(project);
  const data = collect(project, now);
  // Should the rendering ever let markup through, this policy still runs no script but ours, and loads nothing.
  const allow = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  // In a script element only these two can end the data, or hide its end.
  const json = JSON.stringify(data).replace(/<(?=\/script|!--)/gi, "\\u003c");
  writeAtomic(file, fill(shell, { policy, style, script, data: json }));
  return { file, data };
}
