// One tool call, cut down to what the search for failures needs. Of its output, only the lines that name a cause stay.

import { readShell } from "../../agents/shell.ts";
import type { Command } from "../../agents/shell-programs.ts";
import { writesOf } from "../../agents/shell-writes.ts";
import type { ToolCall } from "../../agents/tool-calls.ts";
import { hash } from "../../base/hash.ts";
import { stripControls } from "../../base/text.ts";
import { isSecretFile } from "../../redact/secret-files.ts";
import { type Cause, readOutput } from "./causes.ts";

/** A command that does work, in its words as they were written. `cd app && npm test 2>&1 | tail` has `npm test`. */
export type Task = string[];

export type Run = Pick<ToolCall, "id" | "at" | "edited"> & {
  tasks: Task[];
  /** Where its last task ran. */
  dir?: string;
  /** What a script runner said that it runs, as `vitest run` for `npm test`. */
  script?: Task;
  /** The output vouches for `passed`. A `quiet` run only shows no sign of failure. */
  result: "failed" | "passed" | "quiet" | "unknown";
  causes: Cause[];
};

const MAX_COMMAND_CHARS = 20_000;
/** They print the files that they are given, or else what is piped to them. */
const FILTER =
  /^(?:cat|bat|nl|tac|head|tail|less|more|g?sed|g?awk|[efz]?grep|rg|ag|cut|sort|uniq|tee|tr|diff|jq|yq|strings|type|get-content|gc|select-\w+)$/;
/** They print history, logs or what is on the web. */
const FETCHES =
  /^(?:rtk )?(?:git (?:-[Cc] \S+ |-\S+ )*(?:diff|log|show|grep|blame|cat-file|stash show)|gh (?:api|\w+ (?:view|diff|list)(?!.* --log))|(?:docker|podman|kubectl)\b.* logs|curl|wget|https?|lynx|invoke-\w+|iwr|xargs|journalctl)(?: |$)/;
/** Where these succeed, they may have printed a file, a log or a table. Where they fail, that is a failure like any. */
const MAY_PRINT_DATA =
  /^(?:(?:python[\d.]*|node|bun|deno|ruby|perl|php) (?:-\S+ )*(?:-[cep]?|--eval|--print|eval)|\S+ (?:\S+ )?logs?|ssh|[xb]?z(?:cat|grep)|zstdcat|g?unzip|base64|xxd|od|hexdump|iconv|pandoc|pdftotext|psql|mysql|sqlite3|mongosh|redis-cli|duckdb)(?: |$)/;
const LOOKS_AROUND =
  /^(?:(?:cd|pushd|popd|ls|dir|find|fd|tree|echo|printf|pwd|wc|true|false|exit|test|\[|which|stat|file|du|df|ps|lsof|date|sleep|set|printenv|read)(?: |$)|git (?:-C \S+ )?(?:status|ls-\w+|rev-\w+|branch(?: -[-\w]+)*$|remote -v|check-ignore)|.* --(?:version|help)$|$)/;
/** A wrong guess at a path, as in `ls: dist: No such file or directory`. */
const MISSED_PATH =
  /^(?:\S+:\s?)?(?:cd|ls|cat|find|wc|stat|du|rm|cp|mv|head|tail|grep|sed|rg):.*(?:no such file|directory$)/i;
/** Whose complaint a line is: that of a program that names itself, of one that the shell did not find, or of git or gh. */
const SPEAKER =
  /^(?:\S*sh|\(eval\))(?::\d+|: line \d+)?: (?:command not found: (\S+)|(\S+): command not found)$|^([\w-]+): /;
const OF_GIT = /^(?:fatal|GraphQL|unknown flag): /;
const ECHOED = /^(?:\$|>(?! \S+@\d)) (\S.*)/m;
const MAX_COMPLAINT_LINES = 5;
const ECHO_WITHIN_CHARS = 300;

const lineOf = ({ program, args }: Command): string => [program, ...args].join(" ");

/** The same for a fork's copy of a call. The id alone will not do, as some providers start again in each session. */
export const markOfCall = ({ id, at }: ToolCall): string => hash(`${id} ${at}`, 12);

export function toRun(call: ToolCall): Run {
  const { at, cwd, command, outcome } = call;
  const commands = command && command.length <= MAX_COMMAND_CHARS ? readShell({ command, cwd: cwd || "/" }) : [];
  const working = commands.filter((each, index) => isTask(each, commands[index + 1]));
  const isPlain = working.length > 0 && !commands.some((each) => showsData(each, commands));
  const output = isPlain ? call.output : complaintsIn(call, commands);
  const { causes, verdict } = readOutput(output, outcome === "failed");
  const complaining = commands.find(({ program }) => program && output.includes(program)) ?? commands.at(-1);
  const named = working.length === 0 && output && complaining ? [complaining] : working;
  const isKnown = outcome === "ok" && (isPlain || verdict === "failed");
  // A copy, as a piece of a string would keep the whole output in memory.
  return structuredClone({
    id: markOfCall(call),
    at,
    edited: [...(outcome === "ok" ? call.edited : []), ...commands.flatMap(editsOf)],
    tasks: named.map(({ written }) => written),
    dir: working.at(-1)?.dir,
    script: ECHOED.exec(stripControls(output.slice(0, ECHO_WITHIN_CHARS)))?.[1]?.split(" "),
    result: outcome === "failed" ? "failed" : isKnown ? (verdict ?? "quiet") : "unknown",
    causes: tellingCauses(causes, call, commands),
  });
}

function tellingCauses(causes: Cause[], { outcome }: ToolCall, commands: Command[]): Cause[] {
  const mayBeData = outcome !== "failed" && commands.some((each) => MAY_PRINT_DATA.test(lineOf(each)));
  return mayBeData ? [] : causes.filter(({ line }) => !MISSED_PATH.test(line));
}

/** Where a call prints data, only its programs' own complaints are read. */
function complaintsIn({ output, outcome }: ToolCall, commands: Command[]): string {
  const programs = commands.map(({ program }) => program);
  const isComplaint = (line: string, index: number): boolean => {
    const [, missing, lacking, speaker = ""] = SPEAKER.exec(line) ?? [];
    if (programs.includes(missing ?? lacking ?? "")) return true;
    const isGits = index === 0 && OF_GIT.test(line) && programs.every((program) => /^(?:cd|git|gh)$/.test(program));
    return outcome === "failed" && (isGits || programs.includes(speaker));
  };
  return output.trim().split("\n", MAX_COMPLAINT_LINES).filter(isComplaint).join("\n");
}

/** Of `sh -c 'npm test'` the inner command is the task, and of `sudo npm test` the outer one. */
function isTask(command: Command, next: Command | undefined): boolean {
  if (command.written.length === 0 || (command.wraps && next?.written.length) || FILTER.test(command.program))
    return false;
  return ![FETCHES, LOOKS_AROUND].some((form) => form.test(lineOf(command)));
}

/** A line of a file or a web page may look like an error, and an error may quote a file of secrets. */
function showsData(command: Command, commands: Command[]): boolean {
  const { program, args, input, outputs } = command;
  if (args.some((arg) => isSecretFile(arg.replace(/^-.*=/, "")))) return true;
  if (!FILTER.test(program)) return FETCHES.test(lineOf(command));
  const readsOwnOutput = commands.some((other) => other.outputs.includes(args.at(-1) ?? ""));
  const namesFile = /^(?:cat|head|tail)$/.test(program) && args.some((arg) => /^[^-+\d]/.test(arg));
  return (input === undefined || namesFile) && outputs.length === 0 && !readsOwnOutput;
}

/** A log that is kept and a folder that is cleared are no edits. */
function editsOf(command: Command): string[] {
  if (!/^(?:cat|echo|printf|tee|g?sed|perl|patch|apply_patch|python[\d.]*|node)$/.test(command.program)) return [];
  return writesOf(command).flatMap(({ file }) => (/\.(?:log|out|txt)$/.test(file) ? [] : file));
}
