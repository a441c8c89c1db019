// The parts of a command that a project can take away: tasks, flags, their values, and variables.
// Each has an id: "make lint" for a task, "--dry-run" for a flag, and "--project=shop" or "PORT=80" for a value.

import { citationsIn, idOf } from "../text/citations.ts";
import { COMMON_WORDS } from "../text/words.ts";

/** `call` is a pattern for the start of a command, up to the task. `declares` finds the tasks of a file that is a `manifest`. */
type Runner = { call: string; manifest: RegExp; declares: RegExp };

/** A key whose value is a version names a dependency. */
const VERSION = `"(?:[\\^~<>=*\\d]|workspace:|catalog:|npm:|latest")`;
const JSON_KEY = new RegExp(`"([\\w:.-]+)"\\s*:(?!\\s*${VERSION})`, "g");
const TOML_KEY = new RegExp(`^(?:\\[.*tasks\\.)?["']?([\\w:-]+)["']?(?:\\]|\\s*=(?!\\s*${VERSION}))`, "gm");
const RUNNERS: Record<string, Runner> = {
  npm: {
    call: "(?:npm|deno) (?:(?:run|run-script|task) |(?=test|start))|(?:pnpm|yarn|turbo|lerna|bun(?! test| build)) (?:run )?",
    manifest: /(?:^|\/)(?:package|deno|turbo)\.jsonc?$/,
    declares: JSON_KEY,
  },
  composer: { call: "composer (?:run |run-script )?", manifest: /composer\.json$/, declares: JSON_KEY },
  make: {
    call: "g?make ",
    manifest: /makefile(?:\.\w+)?$|\.mk$/i,
    declares: /(?<=^|^\w[\w ./-]* )([\w./-]+)(?=[\w ./-]*:(?!=))/gm,
  },
  just: { call: "just ", manifest: /justfile$|\.just$/i, declares: /^(?:@|alias )?([\w-]+)(?: .*)?:/gm },
  task: { call: "task ", manifest: /taskfile[\w.]*\.ya?ml$/i, declares: /^ +["']?([\w:-]+)["']?:(?: |$)/gm },
  mise: { call: "mise (?:run )?", manifest: /mise(?:\/config|\.\w+)?\.toml$/, declares: TOML_KEY },
  python: {
    call: "(?:uv|poetry|pdm|pipenv|pixi|rye|hatch) run (?:poe |\\w+:)?|poe ",
    manifest: /(?:pyproject|hatch|pixi)\.toml$|Pipfile$/,
    declares: TOML_KEY,
  },
  tox: { call: "[tn]ox ", manifest: /tox\.ini$|noxfile\.py$/, declares: /^(?:\[testenv:|def )([\w-]+)/gm },
  cargo: { call: "cargo ", manifest: /\.cargo\/config(?:\.toml)?$/, declares: TOML_KEY },
  rake: {
    call: "(?:bundle exec |bin/)?(?:rake|rails) (?:\\S+:)?",
    manifest: /Rakefile$|\.rake$/,
    declares: /\btask[ (:"']+([\w-]+)/g,
  },
  gradle: {
    call: "(?:\\./)?gradlew? (?:\\S*:)?",
    manifest: /\.gradle(?:\.kts)?$/,
    declares: /(?:\btask|\.register(?:<\w+>)?)[ ("']+(\w+)/g,
  },
};
/** Stands for the runner where a line names only the task: "the `lint` script". */
const ANY = "any";
/** To mise, each file in such a folder is a task: `mise-tasks/lint/go` is `lint:go`. */
const TASK_FILE = /mise[-/]tasks\/(.+?)(?:\/_default)?(?:\.\w+)?$/;
/** What may stand between a runner and its task. */
const RUNNER_OPTION = / (?:(?:-[CFfw]|--(?:filter|workspace|prefix|cwd|dir)|workspace) \S+|-\S*|\S+=\S*)(?= |$)/g;

const FLAG = /(?<![\w-])--[a-z][a-z\d-]*[a-z\d]/g;
const VARIABLE = /\$\{?([A-Z][A-Z\d_]{2,})\b|(?<![\w-])([A-Z][A-Z\d_]{2,})=|%([A-Z][A-Z\d_]{2,})%/g;
/** As in `--env ci`, `"--env", "ci"`, `PORT=80` and `PORT: "80"`. */
const VALUE =
  /(?<![\w-])(?:(--[a-z][a-z\d-]+)(?:=|["'],\s*| +)|([A-Z][A-Z\d_]{2,})["']? ?[=:] ?)["']?(\w(?:[\w.:/@-]*\w)?)(?![\w(]|[.:/@-]\w)/g;
/** A parser of arguments may spell a flag with no dashes, as a string or as a field. */
const FLAG_IN_CODE = /(?<=--(?:no-)?|["'`])[a-z][a-z\d-]*|(?<=^\s*(?:pub )?)[a-z_]+(?=:)/gm;
const SCRIPT = /^\s*(?:(?:node|bun|deno|tsx|python3?|(?:ba|z)?sh|ruby|go|uv)(?: run)? |(?=\.\/))(\S+\/\S+)/;
const MAX_COMMAND_CHARS = 300;

export const isTask = (id: string): boolean => /^\w+ /.test(id);
export const isFlag = (id: string): boolean => /^--[^=]*$/.test(id);
export const isValue = (id: string): boolean => /^[\w-]+=/.test(id);
/** Of a value's id, its flag or variable. */
export const keyOfValue = (id: string): string => id.replace(/=.*/, "");

/** The ids that some commands depend on. `before` and `after` are the words around a code span. */
export function partsOfCommands(text: string, before = "", after = ""): string[] {
  if (/^\w[\w:.-]*$/.test(text)) return partsOfWord(text, before, after);
  const lines = text.split("\n").filter((line) => line.length <= MAX_COMMAND_CHARS);
  const commands = lines.flatMap((line) => line.replace(/^\s*\$ |(?:^|\s)#.*/g, "").split(/&&|[|;]/));
  return commands.flatMap((command) => [
    ...tasksRunBy(command),
    ...(command.match(FLAG) ?? []),
    ...valuesIn(command),
    ...[...command.matchAll(VARIABLE)].map((match) => match.slice(1).join("")),
    ...scriptsIn(command),
  ]);
}

/** The word beside it says what a lone word is: "the `lint` script", or "project `shop`" for `--project shop`. */
function partsOfWord(word: string, before: string, after: string): string[] {
  const [, previous = ""] = /([a-z]+) $/.exec(before.toLowerCase()) ?? [];
  const [, next = ""] = /^ ([a-z]+)/.exec(after) ?? [];
  const isTaskName = /\w:\w/.test(word) || previous === "script" || /^(?:script|task|target|recipe)$/.test(next);
  if (isTaskName) return [`${ANY} ${word}`];
  return [previous, next].filter((each) => each && !COMMON_WORDS.has(each)).map((each) => `--${each}=${word}`);
}

function tasksRunBy(command: string): string[] {
  const bare = ` ${command.trim()}`.replace(RUNNER_OPTION, "").trim();
  return Object.entries(RUNNERS).flatMap(([runner, { call }]) => {
    const task = new RegExp(`^(?:${call})(\\w[\\w:./-]*)(?: |$)`).exec(bare)?.[1];
    return task ? `${runner} ${task}` : [];
  });
}

/** The file that a command runs, as in `node scripts/build.mjs`. Its other paths are often examples. */
function scriptsIn(command: string): string[] {
  return citationsIn(SCRIPT.exec(command)?.[1] ?? "").map(idOf);
}

function valuesIn(text: string): string[] {
  return [...text.matchAll(VALUE)].map(([, flag, variable, value]) => `${flag ?? variable}=${value}`);
}

/** The ids of all tasks, flags and values that the text of a file holds. */
export function partsInCode(file: string, text: string): string[] {
  const flags = (text.match(FLAG_IN_CODE) ?? []).map((name) => name.replaceAll("_", "-"));
  return [...tasksIn(file, text), ...flags.flatMap((name) => [`--${name}`, `--no-${name}`]), ...valuesIn(text)];
}

function tasksIn(file: string, text: string): string[] {
  const ownTask = TASK_FILE.exec(file)?.[1]?.replaceAll("/", ":");
  if (ownTask) return [`mise ${ownTask}`, `${ANY} ${ownTask}`];
  return Object.entries(RUNNERS)
    .filter(([, { manifest }]) => manifest.test(file))
    .flatMap(([runner, { declares }]) =>
      [...text.matchAll(declares)].flatMap(([, task]) => [`${runner} ${task}`, `${ANY} ${task}`]),
    );
}

/** Whether a line of code defines a flag. One that only passes it on does not: git has `--no-verify` whatever we do. */
export function definesFlag(line: string, flag: string): boolean {
  const name = flag.slice(2);
  const isParser = /flag|option|argument|\barg\(|\bcase\b|==|includes\(/i.test(line) && !/push|append/.test(line);
  return new RegExp(
    isParser ? `["'](?:(?:-\\w, ?)?--)?${name}(?![\\w-])` : `${flag}(?:=\\*)?\\)|["'](?:-\\w, --${name}|${flag} [<[])`,
  ).test(line);
}
