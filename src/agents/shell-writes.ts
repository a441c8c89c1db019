// The files that a command would write or remove, where its words name them.

import fs from "node:fs";
import path from "node:path";
import { matchesWildcards } from "../base/text.ts";
import { type Command, operandsOf, readGit, resolveIn, UNKNOWN, valuesOf } from "./shell-programs.ts";
import { patchedFiles } from "./tool-calls.ts";

/** `file` is absolute. `whole`: it may be a folder, and then all that is in it goes too. */
export type Write = { file: string; whole?: boolean };

/** As the command names them. */
type Writer = (command: Command) => Write[];

const MAX_MATCHES = 1000;

const files = (names: string[]): Write[] => names.map((file) => ({ file }));
const trees = (names: string[]): Write[] => names.map((file) => ({ file, whole: true }));
const has = (args: string[], flag: RegExp): boolean => args.some((arg) => flag.test(arg));
const byFlag =
  (flag: RegExp): Writer =>
  ({ args }) =>
    files(valuesOf(args, flag));
const intoFolder = (names: string[]): Write[] => files(names.map((name) => `${name}/*`));

const WRITERS: [programs: RegExp, writer: Writer][] = [
  [/^(?:rm|rmdir|unlink|shred|trash|rimraf|remove-item|ri|del|erase|rd)$/, ({ args }) => trees(operandsOf(args))],
  [/^(?:tee|sponge|ed|ex|n?vim?|nano|dos2unix|unix2dos)$/, ({ args }) => files(operandsOf(args, /^-c$/))],
  [/^(?:touch|truncate)$/, ({ args }) => files(operandsOf(args, /^-[drst]$/))],
  [/^(?:cp|install|ln|rsync|scp|copy|copy-item)$/, copied],
  [/^(?:mv|move|move-item|ren|rename-item)$/, moved],
  [/^g?sed$/, (command) => editedInPlace(command, /^-[Ernsuz]*[iI]|^--in-place/)],
  [/^(?:perl|ruby|yq)$/, (command) => editedInPlace(command, /^-[\dalnpw]*i|^--inplace$/)],
  [/^g?awk$/, (command) => editedInPlace(command, /^inplace$/)],
  [/^dd$/, byFlag(/^of$/)],
  [/^(?:curl|sort)$/, byFlag(/^(?:-[a-zA-Z]*o|--output)$/)],
  [/^wget$/, byFlag(/^(?:-[a-z]*O|--output-document)$/)],
  [/^(?:invoke-webrequest|iwr)$/, byFlag(/^-outfile$/i)],
  [/^unzip$/, ({ args }) => intoFolder(valuesOf(args, /^-d$/))],
  [/^tar$/, ({ args }) => (/^-?[a-z]*x/.test(args[0] ?? "") ? intoFolder(valuesOf(args, /^(?:-C|--directory)$/)) : [])],
  [/^(?:(?:set|add|clear)-content|out-file|tee-object|new-item|ni)$/, writtenByCmdlet],
  [/^(?:patch|apply_patch|applypatch)$/, patched],
  [/^git$/, writtenByGit],
  [/^(?:python[\d.]*|node|bun|deno|ruby)$/, writtenByScript],
  [/^(?:gofmt|goimports|shfmt)$/, ({ args }) => (args.includes("-w") ? files(operandsOf(args)) : [])],
  // Formatters and linters, whatever their names.
  [/./, ({ args }) => (has(args, /^--(?:write|fix)$/) ? files(operandsOf(args, /^-c$|config|ignore/)) : [])],
];

export function writesOf(command: Command): Write[] {
  const { program, args, outputs, wraps } = command;
  const writers = wraps ? [] : WRITERS.filter(([programs]) => programs.test(program));
  const writes = [
    ...files(outputs),
    ...(args.includes("--help") ? [] : writers.flatMap(([, write]) => write(command))),
  ];
  return writes.flatMap((write) => withMatches(resolveIn(command.dir, write.file)).map((file) => ({ ...write, file })));
}

function patched({ program, args, input = "" }: Command): Write[] {
  if (has(args, /^--(?:dry-run|check|stat|numstat|cached)$/)) return [];
  const named = program === "patch" ? operandsOf(args, /^-[dip]$/).slice(0, 1) : [];
  return files([...named, ...patchedFiles([...args, input].join("\n"))]);
}

function readCopy({ args, dir, program }: Command): { sources: string[]; targets: string[] } {
  const flag = program === "rsync" ? /^$/ : /^(?:-t|--target-directory)$/;
  const [folder] = valuesOf(args, flag);
  const sources = operandsOf(args, new RegExp(`${flag.source}|^--exclude$|^-[mog]$`));
  const target = folder ?? sources.pop();
  if (!target) return { sources, targets: [] };
  const isFolder = folder || target.endsWith("/") || sources.length > 1 || isDirectory(resolveIn(dir, target));
  return { sources, targets: isFolder ? sources.map((name) => `${target}/${path.basename(name)}`) : [target] };
}

function copied(command: Command): Write[] {
  const isRecursive = has(command.args, /^-[a-z]*[ra]|^--recursive$/i);
  return (isRecursive ? trees : files)(readCopy(command).targets);
}

function moved(command: Command): Write[] {
  const { sources, targets } = readCopy(command);
  return trees([...sources, ...targets]);
}

/** The first operand is the script, unless a flag gives it. */
function editedInPlace({ args }: Command, inPlace: RegExp): Write[] {
  const script = /^-\w*[ef]$|^--(?:expression|file)(?:=|$)/;
  return has(args, inPlace) ? files(operandsOf(args, script).slice(has(args, script) ? 0 : 1)) : [];
}

function writtenByCmdlet({ args }: Command): Write[] {
  return files(operandsOf(args, /^-(?:value|encoding|itemtype|inputobject)$/i).slice(0, 1));
}

function writtenByGit(command: Command): Write[] {
  const { subcommand, args, dir } = readGit(command);
  const inner = { ...command, args, dir };
  const inConflict = has(args, /^--(?:ours|theirs)$/) ? operandsOf(args) : [];
  const checkedOut = args.includes("--") ? args.slice(args.indexOf("--") + 1) : inConflict;
  const touchesFiles = !has(args, /^(?:--cached|--staged|-S|-n|--dry-run)$/) || has(args, /^(?:--worktree|-W)$/);
  const writers: Record<string, () => Write[]> = {
    rm: () => trees(operandsOf(args)),
    mv: () => moved(inner),
    apply: () => patched(inner),
    // These put back what git holds, so `git restore .` is no edit of all that lies below.
    restore: () => files(operandsOf(args, /^(?:-s|--source)$/).flatMap(asFileOrFolder)),
    checkout: () => files(checkedOut.flatMap(asFileOrFolder)),
  };
  function asFileOrFolder(name: string): string {
    return name !== "." && isDirectory(resolveIn(dir, name)) ? `${name}/${UNKNOWN}` : name;
  }
  const writes = touchesFiles && Object.hasOwn(writers, subcommand) ? writers[subcommand]?.() : [];
  return (writes ?? []).map((write) => ({ ...write, file: resolveIn(dir, write.file) }));
}

const PATH_IN_CODE = String.raw`(?:["']([^"'\n]+)["']|(\w+))`;
const WRITES_IN_CODE = [
  String.raw`\bopen\(\s*${PATH_IN_CODE}\s*,\s*(?:mode=)?["'](?:[wax]|r\+)`,
  String.raw`(?:\bPath\()?${PATH_IN_CODE}\)?\.(?:write_text|write_bytes|unlink)\(`,
  String.raw`\b(?:(?:writeFile|appendFile|unlink|rm)(?:Sync)?|os\.remove|rmtree|(?:Bun|File)\.write)\(\s*${PATH_IN_CODE}\s*[,)]`,
].map((source) => new RegExp(source, "g"));

/** A script in the command itself, where the path is a string, or a variable that is given one. */
function writtenByScript({ args, input = "" }: Command): Write[] {
  const code = [...valuesOf(args, /^(?:-[cep]|--eval)$/), input].join("\n");
  const assignments = [
    ...code.matchAll(/\b(\w+) ?= ?(?:(?:pathlib\.)?Path\()?["']([^"'\n]+)["']\)?(?=\s*(?:[;\n]|$))/g),
  ];
  const valueAt = (variable: string | undefined, at: number): string | undefined =>
    assignments.findLast((each) => each[1] === variable && each.index < at)?.[2];
  const calls = WRITES_IN_CODE.flatMap((pattern) => [...code.matchAll(pattern)]);
  return files(calls.flatMap(({ 1: name, 2: variable, index }) => name ?? valueAt(variable, index) ?? []));
}

/** A path, and the files that its wildcards name now. */
function withMatches(file: string): string[] {
  if (!file.includes("*")) return [file];
  const name = path.basename(file);
  const inFolder = (dir: string): string[] => {
    const names = name.includes("*") && isDirectory(dir) ? fs.readdirSync(dir) : [];
    const found = names.filter(
      (each) => matchesWildcards(name, each) && (name.startsWith(".") || !each.startsWith(".")),
    );
    return [name, ...found].map((each) => path.join(dir, each));
  };
  return withMatches(path.dirname(file)).flatMap(inFolder).slice(0, MAX_MATCHES);
}

/** False too where the path cannot be one: a word of a command may be anything. */
export function isDirectory(file: string): boolean {
  try {
    return fs.statSync(file).isDirectory();
  } catch {
    return false;
  }
}
