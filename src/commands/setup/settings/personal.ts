import path from "node:path";
import { LOCAL_SETTINGS } from "../../../agents/claude/settings.ts";
import type { Change } from "../../../base/changes.ts";
import { UserError } from "../../../base/errors.ts";
import { relativePath } from "../../../base/files.ts";
import { git } from "../../../project/author.ts";
import { withRules } from "../../../project/git-files.ts";
import type { Project } from "../../../project/project.ts";
import type { Planned } from "./plan.ts";

/** The lines for `.git/info/exclude` that keep a person's own settings out of git. */
export function changesToHide({ env }: Project, planned: Planned[]): Change[] {
  const rules = new Map<string, string[]>();
  for (const { dir, name, file } of planned.filter(({ personal }) => personal)) {
    const ask = (...args: string[]): string | undefined => git({ root: dir, env }, args)?.trim();
    if (name !== LOCAL_SETTINGS && ask("ls-files", "--", name)) {
      throw new UserError(`${file} is committed, and its agent has no file for you alone. Run init without --local.`);
    }
    const exclude = ask("rev-parse", "--git-path", "info/exclude");
    if (!exclude || ask("check-ignore", "--no-index", name) !== undefined) continue;
    const infoDir = path.dirname(path.resolve(dir, exclude));
    rules.set(infoDir, [...(rules.get(infoDir) ?? []), `**/${relativePath(".", name)}`]);
  }
  return [...rules].map(([infoDir, lines]) => withRules(infoDir, "exclude", lines));
}
