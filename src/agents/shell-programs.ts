// What well-known programs do with their words: which commands they run, and what they print.

import { findCheckout } from "../git/checkout.ts";
import { resolveToolPath } from "./tool-path.ts";

/** One simple command. Its words have lost their quotes. */
export type Command = {
  /** The program as it is written, and its bare name in lower case. Both are empty for a redirection alone. */
  name: string;
  program: string;
  args: string[];
  /** Those before the program, as in `CI=1`. */
  assignments: string[];
  /** All its words as they are typed. Empty for the command that a wrapper runs. */
  written: string[];
  dir: string;
  /** The files that its output is redirected to, as they are written. */
  outputs: string[];
  /** What a pipe or a here-document gives it. */
  input?: string;
  piped: boolean;
  /** It only runs another command, which follows it. */
  wraps?: boolean;
};

/** What a command runs: `words`, or a `script` with `words` as its $0, $1 and so on. */
export type Inner = { words: string[]; script?: string; powershell?: boolean; dir?: string; assignments?: string[] };

/** Stands for what only running the line would tell, such as the value of a variable that it does not set. */
export const UNKNOWN = "\uFFFD";

export function programOf(name: string): string {
  return name.toLowerCase().replace(/^.*[\\/]|\.(?:exe|cmd|bat)$|(?<=\w)@[\w.^~-]+$/gs, "");
}

/** A path that starts with something unknown lies in no project. */
export function resolveIn(dir: string, name: string): string {
  return resolveToolPath(name.startsWith(UNKNOWN) ? "/" : dir, name);
}

/** The words that are neither a flag nor the value of one that is `valued`. */
export function operandsOf(args: string[], valued = /^$/): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const isOperand = (arg: string, at: number): boolean =>
    at > end || (at < end && !arg.startsWith("-") && !(args[at - 1] && valued.test(args[at - 1] ?? "")));
  return args.filter(isOperand).filter(Boolean);
}

/** The values of a flag, given as `-o x` or `--out=x`. */
export function valuesOf(args: string[], flag: RegExp): string[] {
  return args.flatMap((arg, at) => {
    const [name = "", joined] = arg.split(/=(.*)/s);
    return flag.test(name) ? (joined ?? args[at + 1] ?? []) : [];
  });
}

/** The place of the first word that is no flag, flag's value or assignment. */
function firstOperand(args: string[], valued = /^$/): number {
  let at = 0;
  while (/^-|^\w+=/.test(args[at] ?? "")) at += valued.test(args[at] ?? "") ? 2 : 1;
  return at;
}

/** As in `git -C dir push`: the subcommand, its words, and the folder in which it runs. */
export function readGit({ args, dir }: Command): { subcommand: string; args: string[]; dir: string } {
  const at = firstOperand(args, /^(?:-[cC]|--git-dir|--work-tree|--namespace)$/);
  const moves = valuesOf(args.slice(0, at), /^-C$/);
  return { subcommand: args[at] ?? "", args: args.slice(at + 1), dir: moves.reduce(resolveIn, dir) };
}

/** The programs that run the rest of their words, each with its flags that take a value. */
const WRAPPERS: [names: RegExp, valued?: RegExp][] = [
  [/^(?:sudo|doas)$/, /^-[A-Za-z]*[ugCDpRrtTU]$|^--(?:user|group|chdir)$/],
  [/^(?:env|cross-env|dotenv)$/, /^-[uCe]$|^--(?:unset|chdir)$/],
  [
    /^(?:builtin|command|exec|nohup|setsid|caffeinate|chronic|unbuffer|noglob|busybox|corepack|winpty|ssh-agent|source|\.)$/,
  ],
  [/^(?:time|nice|ionice|stdbuf|strace)$/, /^-[cefino]$/],
  [/^g?timeout$|^flock$/, /^-[ksw]$|^--(?:signal|kill-after)$/],
  [/^xargs$/, /^-[adEILnPs]$/],
  [/^(?:npx|bunx|pnpx|uvx|(?:npm|pnpm|yarn|bun) (?:exec|dlx|x))$/, /^-[pw]$|^--(?:package|from|with)$/],
  [/^(?:doppler|op|infisical|dotenvx) run$/, /^-[cefp]$|^--(?:config|project|env|env-file|path)$/],
  [/^rtk$/],
  [/^(?:uv|poetry|pipenv|pdm|pipx|hatch) run$|^(?:bundle|mise|asdf) exec$|^python[\d.]* -m$/, /^--with$/],
];
const WINDOWS_SHELL = /^(?:pwsh|powershell|cmd|iex|invoke-expression)$/;
const SHELL = /^(?:ba|z|da|k|a|fi)?sh$/;

export function innerOf(command: Command): Inner[] {
  const { program, args, input } = command;
  const after = (flag: RegExp): string => args.slice(args.findIndex((arg) => flag.test(arg)) + 1).join(" ");
  if (SHELL.test(program)) return innerOfShell(args, input);
  if (WINDOWS_SHELL.test(program)) return [{ words: [], script: after(/^(?:-c|-command|\/\/?c)$/i), powershell: true }];
  if (program === "eval") return [{ words: [], script: args.join(" ") }];
  if (program === "watch") return [{ words: [], script: args.slice(firstOperand(args, /^-n$/)).join(" ") }];
  if (program === "su") return valuesOf(args, /^(?:-c|--command)$/).map((script) => ({ words: [], script }));
  return program === "find" ? innerOfFind(args) : innerOfWrapper(command);
}

function innerOfShell(args: string[], input = ""): Inner[] {
  const at = firstOperand(args, /^-[a-z]*o$/i);
  const flags = args.slice(0, at).filter((flag) => /^-\w+$/.test(flag));
  // It only checks the syntax.
  if (flags.includes("-n")) return [];
  if (flags.some((flag) => flag.includes("c"))) return [{ script: args[at] ?? "", words: args.slice(at + 1) }];
  return at < args.length && !flags.includes("-s") ? [{ words: args.slice(at) }] : [{ words: [], script: input }];
}

function innerOfWrapper({ program, args: all, input = UNKNOWN }: Command): Inner[] {
  const find = (name: string) => WRAPPERS.find(([names]) => names.test(name));
  const wrapper = find(program) ?? find(`${program} ${all[0]}`);
  if (!wrapper || (program === "command" && /^-[vV]$/.test(all[0] ?? ""))) return [];
  const args = find(program) ? all : all.slice(1);
  // These take a time, or a file, before the command.
  const at = firstOperand(args, wrapper[1]) + Number(/timeout$|^flock$/.test(program));
  const [own, words] = [args.slice(0, at), args.slice(at)];
  if (words.length === 0) return [];
  if (program === "xargs") {
    const [mark] = own.flatMap((flag, index) => (flag === "-I" ? own[index + 1] : /^-I(.+)/.exec(flag)?.[1]) ?? []);
    return [{ words: fill(words, mark, input.split(/\s+/).filter(Boolean)) }];
  }
  const [dir] = valuesOf(own, program === "env" ? /^(?:-C|--chdir)$/ : /^--chdir$/);
  return [{ words, dir, assignments: own.filter((word) => /^\w+=/.test(word)) }];
}

/** The words with `items` in the place of `mark`, or else after them. */
function fill(words: string[], mark: string | undefined, items: string[]): string[] {
  if (!mark) return [...words, ...items];
  const filled = (word: string): string[] => (word === mark ? items : [word.split(mark).join(items[0] ?? UNKNOWN)]);
  return words.flatMap(filled);
}

function innerOfFind(args: string[]): Inner[] {
  return args.flatMap((arg, at) => {
    if (arg === "-delete") return { words: ["rm", ...foundBy(args)] };
    if (!/^-(?:exec|execdir|ok)$/.test(arg)) return [];
    const end = args.findIndex((each, index) => index > at && (each === ";" || each === "+"));
    return { words: fill(args.slice(at + 1, end < 0 ? undefined : end), "{}", foundBy(args)) };
  });
}

/** One path with wildcards for each folder and name. */
function foundBy(args: string[]): string[] {
  const end = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = end === 0 ? ["."] : args.slice(0, end < 0 ? undefined : end);
  const names = args.filter(
    (_, at) => /^-i?name$/.test(args[at - 1] ?? "") && !/^(?:!|-not)$/.test(args[at - 2] ?? ""),
  );
  return starts.flatMap((start) => (names.length > 0 ? names : [UNKNOWN]).map((name) => `${start}/${name}`));
}

export function outputOf(command: Command): string {
  const { program, args, dir, input = UNKNOWN } = command;
  const operands = operandsOf(args);
  const lines = (items: string[]): string => items.map((item) => `${item}\n`).join("");
  switch (program) {
    case "":
    case "cd":
      return "";
    case "echo":
      return lines([args.slice(/^-[neE]+$/.test(args[0] ?? "") ? 1 : 0).join(" ")]);
    case "printf":
      return lines(args.length > 1 ? args.slice(1) : args).replaceAll("\\n", "\n");
    case "pwd":
      return dir;
    case "which":
    case "command":
    case "ls":
      return operands.length > 0 ? lines(operands) : UNKNOWN;
    case "find":
      return lines(foundBy(args));
    case "cat":
    case "sort":
      return operands.length > 0 ? UNKNOWN : input;
    default:
      return program === "git" && args.includes("--show-toplevel") ? (findCheckout(dir)?.top ?? UNKNOWN) : UNKNOWN;
  }
}
