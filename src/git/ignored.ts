// Whether git ignores a path, from git's own files. A hook has no time to start git, and lint asks about many paths.
import path from "node:path";
import { readIfThere, relativePath } from "../base/files.ts";
import { type Env, homeDir } from "../base/process.ts";
import { findCheckout, valuesIn } from "./checkout.ts";

/** `base` is the folder that the pattern starts from. */
type Rule = { base: string; pattern: string };

const WILDCARDS = /\/\*\*(?=\/)|^\*\*\/|\*+|\?|\[[^\]]+\]/g;

/** By the rules alone, whether or not the file exists or is tracked. */
export function isIgnored(file: string, env: Env): boolean {
  const checkout = findCheckout(path.dirname(file));
  if (!checkout) return false;
  const { top, commonDir } = checkout;
  const rules = [globalRules(commonDir, env), path.join(commonDir, "info", "exclude")].flatMap((each) =>
    readRules(each, top),
  );
  let dir = top;
  for (const name of path.relative(top, file).split(path.sep)) {
    rules.push(...readRules(path.join(dir, ".gitignore"), dir));
    const item = path.join(dir, name);
    const last = rules.findLast((rule) => matches(rule, item, item !== file));
    if (last && !last.pattern.startsWith("!")) return true;
    dir = item;
  }
  return false;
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

function readRules(file: string, base: string): Rule[] {
  const lines = readIfThere(file)
    .replace(/^\uFEFF/, "")
    .split("\n");
  return lines.flatMap((line) => (/^[^#\s]/.test(line) ? { base, pattern: line.trimEnd() } : []));
}

function matches({ base, pattern }: Rule, item: string, isFolder: boolean): boolean {
  if (pattern.endsWith("/") && !isFolder) return false;
  const glob = pattern.replace(/^!|\/$/g, "");
  const subject = glob.includes("/") ? relativePath(base, item) : path.basename(item);
  const relative = glob.replace(/^\//, "");
  const literals = relative.split(WILDCARDS);
  // Most rules end here, which saves compiling them.
  if (!literals.every((literal) => subject.includes(literal))) return false;
  const wildcards = relative.match(WILDCARDS) ?? [];
  const source = literals.map((literal, index) => literally(literal) + toSource(wildcards[index])).join("");
  return new RegExp(`^${source}$`).test(subject);
}

const literally = (text: string): string => text.replace(/[^\w/]/g, "\\$&");

function toSource(wildcard = ""): string {
  if (wildcard === "/**") return "(?:/.*)?";
  if (wildcard === "**/") return "(?:.*/)?";
  if (wildcard.startsWith("*")) return "[^/]*";
  if (wildcard === "?") return "[^/]";
  const [, not, members] = /^\[([!^]?)(.+)\]$/.exec(wildcard) ?? [];
  if (!members) return "";
  const ranges = members.replace(/(.)-(.)|./g, (one, from?: string, to?: string) =>
    from && to && from <= to ? `${literally(from)}-${literally(to)}` : literally(from ?? one),
  );
  return `[${not && "^/"}${ranges}]`;
}
