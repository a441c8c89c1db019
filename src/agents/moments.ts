import path from "node:path";
import { isFile } from "../base/files.ts";
import { withoutPassedTests } from "../text/symptoms.ts";
import type { Moment } from "./host.ts";
import { resolveToolPath } from "./tool-path.ts";

const MAX_FILES = 8;
const MAX_COMMAND_CHARS = 10_000;
/** Of a long output, this much of the start and of the end is kept. */
const OUTPUT_END_CHARS = 20_000;

/** Programs that show or change the files that they are given. */
const FILE_PROGRAMS = new Set(
  `cat bat nl head tail less more sed awk grep egrep rg cut tee diff jq perl
  get-content gc type select-string set-content`.split(/\s+/),
);
/** With those, the programs whose output is data: the word "error" in it tells of no failure. */
const DATA_PROGRAMS = new Set("cd ls find fd tree echo printf pwd wc sort uniq tr xargs true".split(" "));
const GIT_DATA = new Set("diff log show grep blame status ls-files".split(" "));

const FAILURE_SIGNS = [
  /(?:^|[^\w./-])(?:error|fatal|panic|exception)(?:\[\w+\]| [A-Z]+\d+)?:/im,
  /\b\w+(?:Error|Exception)(?::| \[)/,
  /^[^\w\n]*(?:FAIL|FAILED|FAILURE|ERROR|FATAL|not ok|Traceback|npm (?:error|ERR!))(?:\s|:|$)/m,
  /\b[1-9]\d* (?:failed|failing|failures?|errors?)\b/,
  /\b(?:ERR_[A-Z_]{3,}|E(?:NOENT|ACCES|PERM|ADDRINUSE|CONN[A-Z]+|TIMEDOUT|LIFECYCLE))\b/,
  /command not found|no such file or directory|permission denied|segmentation fault|(?:build|command) failed/i,
  /^make(?:\[\d+\])?: \*{3} |^\w*sh: .*: not found$/m,
  /\bexit(?:ed with)? (?:code|status):? [1-9]/i,
];

/** The prompt, and the files that it mentions as `@path`, which no tool call will name. */
export function promptMoments(text: string, cwd: string): Moment[] {
  if (!text.trim()) return [];
  const mentions = [...text.slice(0, MAX_COMMAND_CHARS).matchAll(/(?:^|\s)@(?:"([^"\n]+)"|([^\s#]*[^\s#.,;:!?)]))/g)];
  const files = mentions.map(([, quoted, bare]) => resolveToolPath(cwd, quoted ?? bare ?? "")).filter(isFile);
  return [{ kind: "prompt", text }, ...fileMoments(files, cwd)];
}

export function fileMoments(names: string[], cwd: string): Moment[] {
  const files = new Set(names.filter(Boolean).map((name) => resolveToolPath(cwd, name)));
  return [...files].slice(0, MAX_FILES).map((file) => ({ kind: "file", path: file }));
}

/** `failed` is what the agent reported. A pipe or a `|| true` hides a failure from it, so the output is read too. */
export function shellMoments(run: { command: string; output: string; failed: boolean }, cwd: string): Moment[] {
  const commands = splitCommands(run.command.slice(0, MAX_COMMAND_CHARS));
  const files = fileMoments(namedFiles(commands, cwd), cwd);
  const text = withoutPassedTests(bothEnds(run.output)).trim();
  if (!text || (!run.failed && commands.every(printsData))) return files;
  const failed = run.failed || FAILURE_SIGNS.some((sign) => sign.test(text));
  return [{ kind: failed ? "error" : "output", text }, ...files];
}

function bothEnds(text: string): string {
  if (text.length <= 2 * OUTPUT_END_CHARS) return text;
  return `${text.slice(0, OUTPUT_END_CHARS)}\n${text.slice(-OUTPUT_END_CHARS)}`;
}

function printsData([program = "", ...args]: string[]): boolean {
  if (program === "git") return args.some((word) => GIT_DATA.has(word));
  return FILE_PROGRAMS.has(program.toLowerCase()) || DATA_PROGRAMS.has(program);
}

/** A word that names no file is a flag or a pattern. `cwd` may be the folder before a `cd`, or the one after it. */
function namedFiles(commands: string[][], cwd: string): string[] {
  let dir = cwd;
  return commands.flatMap(([program = "", ...args]) => {
    if (program === "cd") dir = resolveToolPath(dir, args[0] ?? "");
    const names = FILE_PROGRAMS.has(program.toLowerCase()) ? args : args.filter((_, index) => args[index - 1] === ">");
    return names.flatMap((name) => [resolveToolPath(dir, name), resolveToolPath(cwd, name)].find(isFile) ?? []);
  });
}

// Enough of the shell's grammar to tell which programs a command line runs, and on what. Nothing is expanded.

const HEREDOC = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n(?:[\s\S]*?\n)??[ \t]*\2(?=\n|$)/g;
const TOKEN =
  /(?<skip>#[^\n]*|\d*>&\d+|\\\n)|(?<write>&?>+)|(?<end>[|&;()\n`])|(?:[^\s|&;()<>`"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gs;
const QUOTING = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;
/** Words that may stand before the program. */
const PREFIX = /^(?:\w+=.*|sudo|env|time|command|if|then|else|do|done|fi|[!{}$])$/s;

/** Each simple command as its words, the program's bare name first. Any redirection of output is the word `>`. */
export function splitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of line.replace(HEREDOC, "$3").matchAll(TOKEN)) {
    const { skip, write, end } = token.groups ?? {};
    if (end) commands.push([]);
    else if (!skip) commands.at(-1)?.push(write ? ">" : token[0].replace(QUOTING, "$1$2$3"));
  }
  return commands.flatMap((words) => {
    const start = words.findIndex((word) => !PREFIX.test(word));
    return start < 0 ? [] : [[path.basename(words[start] ?? ""), ...words.slice(start + 1)]];
  });
}
