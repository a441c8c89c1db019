import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { findInTracked } from "../../git/work-tree.ts";
import type { Project } from "../../project/project.ts";
import { displayPath } from "../../wiki/layout.ts";
import { type Call, currentProject, type Result, requireWiki } from "../command.ts";
import { colourDiff, diffOf } from "../diffs.ts";
import type { Line } from "../output.ts";
import { carryOut, UNDO_HINT } from "../rewrite-wiki.ts";
import { planMove } from "./move.ts";
import { type Move, readMove } from "./request.ts";

export async function run(call: Call<{ merge?: boolean; dryRun?: boolean }>): Promise<Result> {
  const [from = "", to = ""] = call.args;
  const { dryRun = false, merge = false } = call.flags;
  const project = requireWiki(currentProject(call));
  const move = readMove(project, { from, to, merge, cwd: call.cwd });
  const plan = await carryOut(call, project, "mv", () => planMove(project, move));

  const names = { from: displayPath(project, move.from), heading: move.heading, to: displayPath(project, move.to) };
  const changes = plan.changes.map((change) => ({ ...diffOf(project.root, change), action: actionOf(change) }));
  const notes = [...plan.notes, ...notesOnOutside(project, move)];
  const what = `${names.from}${move.heading ? `#${move.heading}` : ""} ${merge ? "into" : "to"} ${names.to}`;
  const links = count(plan.links, "link");
  const lines: Line[] = [
    ...changes.flatMap(({ action, path, diff }) => (dryRun ? colourDiff(diff) : `${action} ${path}`)),
    ...notes.map((note) => `note: ${note}.`),
    dryRun
      ? `Would ${merge ? "merge" : "move"} ${what}, and rewrite ${links}. Nothing was written.`
      : `${merge ? "Merged" : "Moved"} ${what}, and rewrote ${links}. ${UNDO_HINT}`,
  ];
  return { value: { ...names, merge, dryRun, links: plan.links, changes, notes }, lines };
}

function actionOf({ before, after }: Change): "created" | "removed" | "updated" {
  if (before === null) return "created";
  return after === null ? "removed" : "updated";
}

/** cwm writes only the wiki and the logs, so it names each other tracked file that holds the article's old path. */
function notesOnOutside(project: Project, { from, heading }: Move): string[] {
  const wanted = relativePath(path.dirname(project.knowledgeDir), from) + (heading ? "#" : "");
  const isOurs = (file: string): boolean =>
    [project.knowledgeDir, project.dailyDir].some((dir) => isInside(dir, path.join(project.root, file)));
  return findInTracked(project, wanted)
    .filter(({ file }) => !isOurs(file))
    .map(({ file, line }) => `${file}:${line} names ${wanted}, and is outside the wiki. Check it by hand`);
}
