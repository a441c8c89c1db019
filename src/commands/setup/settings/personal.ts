import path from "node:path";
import { LOCAL_SETTINGS } from "../../../agents/claude/settings.ts";
import type { Change } from "../../../base/changes.ts";
import { UserError } from "../../../base/errors.ts";
import { relativePath } from "../../../base/files.ts";
import { excludeFile, findCheckout } from "../../../git/checkout.ts";
import { isIgnored } from "../../../git/ignored.ts";
import { hasGit } from "../../../git/run.ts";
import { listTracked } from "../../../git/work-tree.ts";
import { withRules } from "../../../project/git-files.ts";
import type { Project } from "../../../project/project.ts";
import type { Planned } from "./plan.ts";

/** The lines for `.git/info/exclude` that keep a person's own settings out of git. */
export function changesToHide({ env }: Project, planned: Planned[]): Change[] {
  const rules = new Map<string, string[]>();
  for (const { dir, name, file } of planned.filter(({ personal }) => personal)) {
    if (name !== LOCAL_SETTINGS && listTracked({ root: dir, env }, [name]).length > 0) {
      throw new UserError(`${file} is committed, and its agent has no file for you alone. Run init without --local.`);
    }
    const checkout = findCheckout(dir);
    if (!checkout || !hasGit({ root: dir, env }) || isIgnored(path.join(dir, name), env)) continue;
    const exclude = excludeFile(checkout);
    rules.set(exclude, [...(rules.get(exclude) ?? []), `**/${relativePath(".", name)}`]);
  }
  return [...rules].map(([file, lines]) => withRules(path.dirname(file), path.basename(file), lines));
}
