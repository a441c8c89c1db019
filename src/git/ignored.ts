// Whether git ignores a path, from git's own files. A hook has no time to start git, and lint asks about many paths.
import path from "node:path";
import { readIfThere, relativePath } from "../base/files.ts";
import { type Env, homeDir } from "../base/process.ts";
import { excludeFile, findCheckout, valuesIn } from "./checkout.ts";

/** All in a rule that is not plain text. */
const SPECIAL = /\[.*\]|[*?/\\!\s]/;

/** By the rules alone, whether or not the file exists or is tracked. */
export function isIgnored(file: string, env: Env): boolean {
  const checkout = findCheckout(path.dirname(file));
  if (!checkout) return false;
  const relative = relativePath(checkout.top, file);
  const rulesIn = (source: string): string[] => readRules(source).filter((rule) => mayMatch(rule, relative));
  const rules = [globalRules(checkout.commonDir, env), excludeFile(checkout)].flatMap(rulesIn);
  let folder = "";
  for (const name of relative.split("/")) {
    rules.push(...rulesIn(path.join(checkout.top, folder, ".gitignore")).map((rule) => fromTop(rule, folder)));
    folder += `${name}/`;
  }
  if (rules.length === 0) return false;
  // Loaded here, as most hooks are left with no rule.
  const ignore = require("ignore") as typeof import("ignore");
  const ignorecase = valuesIn(path.join(checkout.commonDir, "config"), "ignorecase").includes("true");
  return ignore({ ignorecase, allowRelativePaths: true }).add(rules).ignores(relative);
}

function globalRules(commonDir: string, env: Env): string {
  const home = homeDir(env);
  const folder = path.join(env.XDG_CONFIG_HOME || path.join(home, ".config"), "git");
  const own = env.GIT_CONFIG_GLOBAL
    ? [env.GIT_CONFIG_GLOBAL]
    : [path.join(folder, "config"), path.join(home, ".gitconfig")];
  const named = [...own, path.join(commonDir, "config")].flatMap((file) => valuesIn(file, "excludesFile")).at(-1);
  return named?.replace(/^~(?=\/)/, () => home) ?? path.join(folder, "ignore");
}

function readRules(file: string): string[] {
  const lines = readIfThere(file)
    .replace(/^\uFEFF/, "")
    .split(/\r?\n/);
  return lines.filter((line) => /^[^#\s]/.test(line));
}

/** Most rules end here, which spares a hook the time to compile them. */
function mayMatch(rule: string, relative: string): boolean {
  const subject = relative.toLowerCase();
  return rule
    .toLowerCase()
    .split(SPECIAL)
    .every((plain) => subject.includes(plain));
}

/** A rule of a folder's own `.gitignore`, as the top one would say it: in `docs/`, `!/a.md` is `!/docs/a.md`. */
function fromTop(rule: string, folder: string): string {
  if (!folder) return rule;
  const [, not = "", pattern = ""] = /^(!?)(.*)/.exec(rule) ?? [];
  const isAnchored = /\/\S/.test(pattern);
  const prefix = folder.replace(/[\\*?[]/g, "\\$&");
  return `${not}/${prefix}${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}
