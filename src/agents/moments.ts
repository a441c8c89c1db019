import { isFile } from "../base/files.ts";
import { withoutPassedTests } from "../text/symptoms.ts";
import type { Moment } from "./host.ts";
import { readShell } from "./shell.ts";
import type { Command } from "./shell-programs.ts";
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
export function shellMoments(
  run: { command: string; powershell?: boolean; output: string; failed: boolean },
  cwd: string,
): Moment[] {
  const commands = readShell({ ...run, command: run.command.slice(0, MAX_COMMAND_CHARS), cwd });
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

function printsData({ program, args, wraps }: Command): boolean {
  if (program === "git") return args.some((word) => GIT_DATA.has(word));
  return wraps || program === "" || FILE_PROGRAMS.has(program) || DATA_PROGRAMS.has(program);
}

/** A word that names no file is a flag or a pattern. `cwd` may be the folder before a `cd`, or the one after it. */
function namedFiles(commands: Command[], cwd: string): string[] {
  return commands.flatMap(({ program, args, outputs, dir }) => {
    const names = [...(FILE_PROGRAMS.has(program) ? args : []), ...outputs];
    return names.flatMap((name) => [resolveToolPath(dir, name), resolveToolPath(cwd, name)].find(isFile) ?? []);
  });
}
