// `cwm edit`: an article in the user's editor. In team mode it may be on no disk, so the editor always gets a copy.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { explain, UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { perform, rebaseOnto } from "../history/perform.ts";
import { transact } from "../project/journal.ts";
import { readForEdit } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { UNDO_HINT } from "./changes.ts";
import { type Call, currentProject, projectAnew, type Result, requireWiki } from "./command.ts";
import { findArticle } from "./mv/request.ts";

export function run(call: Call): Result {
  const project = requireWiki(currentProject(call));
  const [name = ""] = call.args;
  const isIndex = /^(?:.*\/)?index(?:\.md)?$/.test(name);
  const file = findArticle(project, name, call.cwd) ?? (isIndex && path.join(project.knowledgeDir, "index.md"));
  if (!file) throw new UserError(`There is no article ${name} in ${project.knowledgeDir}. cwm search finds one.`);
  const editor = call.env.VISUAL || call.env.EDITOR;
  if (!editor) throw new UserError("No editor is set. Set EDITOR, such as to nano or to 'code --wait'.");

  const before = readForEdit(project, file);
  const copy = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "cwm-edit-")), path.basename(file));
  fs.writeFileSync(copy, before ?? "");
  let changed: boolean;
  try {
    openEditor(call, editor, copy);
    const after = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(copy));
    changed = after !== (before ?? "");
    if (changed) save(projectAnew(call), { file, before, after });
  } catch (error) {
    throw new UserError(`${explain(error)} Nothing was saved. Your text is in ${copy}.`);
  }
  fs.rmSync(path.dirname(copy), { recursive: true });
  const shown = relativePath(project.root, file);
  const outcome = changed ? `Saved ${shown}. ${UNDO_HINT}` : `${shown} is unchanged.`;
  return { value: { path: shown, changed }, lines: [outcome] };
}

/** The editor is a command line of the user's, as it is for git. The file's name passes through no shell's parser. */
function openEditor({ cwd, env }: Call, editor: string, file: string): void {
  const argument = process.platform === "win32" ? '"%CWM_EDITED%"' : '"$CWM_EDITED"';
  const options = { shell: true, stdio: "inherit" as const, cwd, env: { ...env, CWM_EDITED: file } };
  const { status } = spawnSync(`${editor} ${argument}`, options);
  if (status !== 0) throw new UserError(`The editor (${editor}) failed.`);
}

function save(project: Project, change: Change): void {
  transact(project, () => {
    const waits = project.store.whyEditsWait([change]);
    if (waits) throw new UserError(`The wiki cannot be changed while ${waits}.`);
    const { changes, conflicts } = rebaseOnto(project, [change]);
    if (conflicts.length > 0) throw new UserError("The same lines were changed while you edited them.");
    return perform(project, { kind: "fix", changes });
  });
}
