// What a shell's command line would run, as far as its text tells. Nothing is run.

import path from "node:path";
import { forEachChild, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";
import type { Env } from "../base/process.ts";
import { type Command, type Inner, innerOf, outputOf, programOf, resolveIn, UNKNOWN } from "./shell-programs.ts";

/** `variables` are those that the line may use, such as HOME. */
type ShellLine = { command: string; cwd: string; powershell?: boolean; variables?: Env };

/** A subshell has a copy. `found` and `budget` are the whole line's. */
type Scope = { dir: string; variables: Env; found: Command[]; budget: { repeats: number }; depth: number };

/** Loops and scripts within scripts multiply. After so many, a loop is read once, and a script only at the top. */
const MAX_REPEATS = 500;
const MAX_DEPTH = 16;
const MAX_VALUE_CHARS = 100_000;
const MAX_ALTERNATIVES = 64;
/** Where an unquoted value falls into several words. */
const GAP = "\0";

/** Each simple command, in order. A wrapper such as `sudo` comes before the command that it runs. */
export function readShell({ command, cwd, powershell, variables }: ShellLine): Command[] {
  const budget = { repeats: MAX_REPEATS };
  const scope = { dir: cwd, variables: { ...variables, PWD: cwd }, found: [], budget, depth: 0 };
  visit(parse(powershell ? fromPowerShell(command) : command), scope);
  return scope.found;
}

const subshell = (scope: Scope): Scope => ({ ...scope, variables: { ...scope.variables } });

/** Gives what the node prints. `input` is what a pipe brings it. */
function visit(node: SyntaxNode, scope: Scope, input?: string): string {
  switch (node.type) {
    case "Command":
      return visitCommand(node, scope, input);
    case "Pipeline":
      if (node.commands.length === 1) return visitChildren(node, scope, input);
      return node.commands.reduce((piped, each) => visit(each, subshell(scope), piped), input) ?? "";
    case "Redirected": {
      const { stdin, outputs } = redirect(node.redirects, scope);
      if (outputs.length > 0) run({ ...commandOf([], scope), outputs }, scope);
      return visit(node.command, scope, stdin ?? input);
    }
    case "For":
      return loop(node.name.value, node.wordlist?.flatMap((word) => expand(word, scope)) ?? [], node.body, scope);
    case "Subshell":
    case "Function":
    case "CommandExpansion":
    case "ProcessSubstitution":
      return visitChildren(node, subshell(scope), input);
    default:
      return visitChildren(node, scope, input);
  }
}

function visitChildren(node: SyntaxNode, scope: Scope, input?: string): string {
  let output = "";
  forEachChild(node, (child) => {
    output += visit(child, scope, input);
  });
  return output;
}

function loop(name: string, values: string[], body: SyntaxNode, scope: Scope): string {
  for (const [index, value] of (values.length > 0 ? values : [UNKNOWN]).entries()) {
    if (index > 0 && scope.budget.repeats-- <= 0) break;
    scope.variables[name] = value;
    visit(body, scope);
  }
  return UNKNOWN;
}

function visitCommand(node: Extract<SyntaxNode, { type: "Command" }>, scope: Scope, input?: string): string {
  const wordsOf = (item: (typeof node.args)[number]): string[] => {
    if (item.type === "Word") return expand(item, scope);
    const values = item.value.type === "Word" ? [item.value] : item.value.elements;
    const before = item.append ? (scope.variables[item.name] ?? "") : "";
    return [`${item.name}=${before}${values.flatMap((word) => expand(word, scope)).join(" ")}`];
  };
  const assignments = node.prefix.flatMap((item) => (item.type === "Assignment" ? wordsOf(item) : []));
  const named = [...(node.name ? [node.name] : []), ...node.args];
  const words = named.flatMap(wordsOf);
  const { stdin, outputs } = redirect(node.redirects, scope);
  const typed = [...node.prefix.filter((item) => item.type === "Assignment"), ...named];
  const written = typed.map(({ text }) => text);
  const command = { ...commandOf(words, scope), assignments, written, outputs, input: stdin ?? input };
  return run({ ...command, piped: input !== undefined }, scope);
}

function commandOf([name = "", ...args]: string[], { dir }: Scope): Command {
  return { name, program: programOf(name), args, assignments: [], written: [], dir, outputs: [], piped: false };
}

function redirect(redirects: readonly Redirection[], scope: Scope): { stdin?: string; outputs: string[] } {
  let stdin: string | undefined;
  const outputs: string[] = [];
  for (const each of redirects) {
    if (each.type === "HereDoc") {
      stdin = each.body.parts?.map((part) => textOf(part, scope)).join("") ?? each.body.text;
      continue;
    }
    const target = each.target ? expand(each.target, scope).join(" ") : "";
    if (each.type === "HereString") stdin = target;
    else if (each.operator.includes(">") && !/^(?:\d*-?|\/dev\/.*)$/.test(target)) outputs.push(target);
  }
  return { stdin, outputs };
}

function run(command: Command, scope: Scope): string {
  const inner = innerOf(command);
  if (command.name || command.outputs.length > 0) scope.found.push({ ...command, wraps: inner.length > 0 });
  changeScope(command, scope);
  return inner.length > 0 ? inner.map((each) => runInner(each, command, scope)).join("") : outputOf(command);
}

function runInner(inner: Inner, outer: Command, from: Scope): string {
  const { dir = ".", assignments = [], words, script, powershell } = inner;
  const isSpent = script !== undefined && from.depth > 1 && from.budget.repeats-- <= 0;
  if (isSpent || from.depth > MAX_DEPTH) return UNKNOWN;
  const scope = { ...subshell(from), dir: resolveIn(from.dir, dir), depth: from.depth + 1 };
  const all = [...outer.assignments, ...assignments];
  if (script === undefined)
    return run({ ...outer, ...commandOf(words, scope), assignments: all, piped: outer.piped }, scope);
  assign([...all, ...words.map((word, index) => `${index}=${word}`), `@=${words.slice(1).join(" ")}`], scope);
  return visit(parse(powershell ? fromPowerShell(script) : script), scope);
}

function changeScope({ program, args, assignments, input = UNKNOWN }: Command, scope: Scope): void {
  const { variables } = scope;
  if (program === "") assign(assignments, scope);
  if (/^(?:export|declare|local|readonly|typeset)$/.test(program)) assign(args, scope);
  if (program === "read") variables[args.at(-1) ?? ""] = input.split("\n", 1)[0];
  if (!/^(?:cd|pushd|popd|chdir|(?:set|push|pop)-location|sl)$/.test(program)) return;
  const named = args.find((arg) => !/^-./.test(arg));
  const goesBack = named === "-" || program.startsWith("pop");
  const dir = resolveIn(scope.dir, (goesBack ? variables.OLDPWD : (named ?? variables.HOME)) ?? UNKNOWN);
  Object.assign(variables, { OLDPWD: scope.dir, PWD: dir });
  scope.dir = dir;
}

function assign(assignments: string[], { variables }: Scope): void {
  for (const [, name, value] of assignments.map((each) => /^([\w@]+)=(.*)/s.exec(each) ?? [])) {
    if (name) variables[name] = value?.slice(0, MAX_VALUE_CHARS);
  }
}

// From a word as it is written to the words that a program gets. Wildcards stay as they are.

function expand(word: Word, scope: Scope): string[] {
  let texts = [word.parts ? "" : word.value];
  for (const part of word.parts ?? []) {
    const endings = part.type === "BraceExpansion" ? part.text.slice(1, -1).split(",") : [unquoted(part, scope)];
    texts = texts.flatMap((text) => endings.map((ending) => text + ending)).slice(0, MAX_ALTERNATIVES);
  }
  const home = (text: string): string =>
    /^~(?:\/|$)/.test(word.text) ? path.join(scope.variables.HOME ?? UNKNOWN, text.slice(1)) : text;
  return texts.flatMap((text) => (text.includes(GAP) ? text.split(GAP).filter(Boolean) : home(text)));
}

function unquoted(part: WordPart, scope: Scope): string {
  const text = textOf(part, scope);
  const splits = part.type.endsWith("Expansion") || /^"\$(?:@|\{\w+\[@\]\})"$/.test(part.text);
  return splits ? text.replace(/\s+/g, GAP) : text;
}

function textOf(part: WordPart, scope: Scope): string {
  const variable = (name: string): string | undefined =>
    Object.hasOwn(scope.variables, name) ? scope.variables[name] : undefined;
  if ("value" in part) return part.value;
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map((each) => textOf(each, scope)).join("");
    case "SimpleExpansion":
      return variable(part.text.slice(1)) ?? UNKNOWN;
    case "CommandExpansion":
      return visit(part, scope).trimEnd();
    case "ParameterExpansion": {
      const { parameter, operation, prefix } = part;
      if (!operation && !prefix) return variable(parameter) ?? UNKNOWN;
      if (operation?.type === "Default") return variable(parameter) ?? expand(operation.operand, scope).join(" ");
    }
  }
  visit(part, scope);
  return UNKNOWN;
}

const POWERSHELL_TOKEN =
  /@(['"])\r?\n(?<here>[\s\S]*?)\n\1@|(?<quoted>'[^']*'|"(?:`.|[^"`])*")|#.*|`\r?\n|`(?<escaped>.)|\$(?:env:)?(?<assigned>\w+)\s*=\s*(?=['"$])|(?<end>\$?\(|\$(?:env:)?\w+\s*=|[){}])|(?<![&>])&(?![&>])|,/g;

/** PowerShell's simple commands, pipes and redirections are near enough to a shell's. Its blocks become lists. */
function fromPowerShell(line: string): string {
  return line.replaceAll("\\", "/").replace(POWERSHELL_TOKEN, (...match) => {
    const { here, quoted, escaped, assigned, end } = match.at(-1);
    if (here !== undefined) return `'${here.replaceAll("'", "")}'`;
    if (quoted) return quoted.replaceAll("`", "\\").replaceAll("$env:", "$");
    if (escaped) return `\\${escaped}`;
    if (assigned) return `${assigned}=`;
    return end ? "\n" : " ";
  });
}
