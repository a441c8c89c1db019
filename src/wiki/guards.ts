// A guard ends a line, and names the tool calls that the line stops: "Never: run `git push -f`, `git push --force*`."

import { oneLine, stripControls } from "../base/text.ts";
import { stripLabels, stripSources } from "./sources.ts";

/** `before` stops a call once, and `never` each time. `run` has commands, and `edit` has gitignore patterns. */
export type Guard = { strength: "before" | "never"; action: "run" | "edit"; patterns: string[] };

export const GUARD_EXAMPLE = "Never: run `git push -f`, `git push --force*`.";

/** In lower case it must open a sentence, or else "the step before: run `make`" would be a guard. */
const OPENING = String.raw`[*_]{0,2}(Before|Never|BEFORE|NEVER|(?<=^|[.!]\s)(?:before|never))[*_]{0,2}:[*_]{0,2}\s*`;
const JOINT = String.raw`[,;]?\s*(?:(?:or|and)\s)?`;
const SPAN = "`[^`]+`";
const ACTION = String.raw`([Rr]un|[Ee]dit):?\s(${SPAN}(?:${JOINT}${SPAN})*)`;
const CLAUSE = String.raw`(?:^|\s)${OPENING}(${ACTION}(?:${JOINT}${ACTION}){0,9})[.;]?`;
const ANYWHERE = new RegExp(CLAUSE, "g");
const AT_THE_END = new RegExp(String.raw`${CLAUSE}(?=\s*$|\s(?:Symptoms?|Files?|From):\s|\s${OPENING})`, "g");

function guardsBy(pattern: RegExp, text: string): Guard[] {
  return [...text.matchAll(pattern)].flatMap(([, strength = "", actions = ""]) =>
    [...actions.matchAll(new RegExp(ACTION, "g"))].map(([, action = "", spans = ""]) => ({
      strength: strength.toLowerCase() as Guard["strength"],
      action: action.toLowerCase() as Guard["action"],
      patterns: (spans.match(new RegExp(SPAN, "g")) ?? []).map((span) => span.slice(1, -1).trim()),
    })),
  );
}

/** A line's guards, and its other words. `words` has no labels or sources. */
export function splitGuards(words: string): { rest: string; guards: Guard[] } {
  return { rest: words.replace(AT_THE_END, ""), guards: guardsBy(AT_THE_END, words) };
}

export const guardsOf = (words: string): Guard[] => guardsBy(AT_THE_END, words);

export const hasNever = (words: string): boolean => guardsOf(words).some(({ strength }) => strength === "never");

export function renderGuard({ strength, action, patterns }: Guard): string {
  const spans = patterns.map((pattern) => `\`${pattern}\``);
  return `${strength === "never" ? "Never" : "Before"}: ${action} ${spans.join(", ")}.`;
}

/** For words that may not make a guard, such as a model's: they come back with nothing that could be read as one. */
export function takeGuards(text: string): { rest: string; guards: Guard[] } {
  const plain = oneLine(stripLabels(stripSources(stripControls(text))));
  const guards = guardsBy(ANYWHERE, plain);
  return { rest: guards.length > 0 ? takeGuards(plain.replace(ANYWHERE, "")).rest : text, guards };
}

/** Markdown of any shape, less the guards that `known` does not hold word for word. */
export function dropNewGuards(text: string, known: string): string {
  return text.replace(ANYWHERE, (clause) => (known.includes(clause.trim().replace(/[.;]$/, "")) ? clause : ""));
}

/** The patterns of `guards` that none of `others` holds as firmly. */
export function lackedBy(others: Guard[], guards: Guard[]): Guard[] {
  return guards.flatMap((guard) => {
    const rivals = others.filter(
      ({ action, strength }) => action === guard.action && (strength === "never" || guard.strength === "before"),
    );
    const patterns = guard.patterns.filter((pattern) => !rivals.some((rival) => rival.patterns.includes(pattern)));
    return patterns.length > 0 ? { ...guard, patterns } : [];
  });
}

/** Each pattern once, at its firmest. */
export function mergeGuards(own: Guard[], more: Guard[]): Guard[] {
  return more.reduce((all, guard) => {
    const added = lackedBy(all, [guard]);
    return [...lackedBy(added, all), ...added];
  }, own);
}

/** The words of a `run` pattern. Quotes keep a word's spaces. */
export function wordsOfPattern(pattern: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The path that an `edit` pattern starts with: `db/schema` for `/db/schema/*.sql`, and nothing for `*.lock`. */
export function literalPathOf(pattern: string): string {
  const segments = pattern.replace(/^!?(?:\.?\/)?|\/$/g, "").split("/");
  const end = segments.findIndex((segment) => /[*?[\\]/.test(segment));
  return segments.slice(0, end < 0 ? undefined : end).join("/");
}

/** For a reviewer, a sentence on each pattern that comes or goes between the lines `old` and `now`. */
export function describeGuardChanges(old: string[], now: string[]): string[] {
  const [before, after] = [old.flatMap(guardsOf), now.flatMap(guardsOf)];
  const often = { never: "each time, until a person allows it", before: "once for each agent" };
  return [
    ...mergeGuards([], lackedBy(before, after)).map(
      (guard) => `New guard, which stops such a call ${often[guard.strength]}. ${renderGuard(guard)}`,
    ),
    ...lackedBy(after, before).map((guard) => `Guard removed. ${renderGuard(guard)}`),
  ];
}

/** Why no call can match a pattern, if its form tells. */
export function findPatternFault(action: Guard["action"], pattern: string): string | undefined {
  if (pattern === "" || pattern.includes("`")) return "a pattern may not be empty or hold a backtick";
  if (pattern.includes("[REDACTED")) return "a secret was taken out of it, so write * in its place";
  if (action === "edit") {
    const isOutside = /^!?(?:~\/|[A-Za-z]:[\\/])|(?:^|\/)\.\.(?:\/|$)/.test(pattern);
    if (isOutside) return "a path must lie in the project, and start from its root";
    return /^#|\\(?:\w|$)/.test(pattern) ? "write it as in .gitignore, with / between folders" : undefined;
  }
  if (pattern.startsWith("-")) return "a command must start with its program";
  const joins = /[|;<>]|&&|\$\(/.test(pattern.replace(/"[^"]*"|'[^']*'/g, ""));
  return joins ? "a pattern is one command, with no pipe, list, redirection or <placeholder>" : undefined;
}

/** Whether a line seems to be meant as a guard that is not read as one. */
export function hasUnreadGuard(words: string, isRule: boolean): boolean {
  const rest = splitGuards(words).rest.replace(/(`+)[^`].*?\1(?!`)/g, "`code`");
  const isNever = (strength = ""): boolean => strength.toLowerCase() === "never";
  return [...rest.matchAll(new RegExp(String.raw`(?:^|\s)${OPENING}(run\b|edit\b)?(\S*\s?\x60)?`, "g"))].some(
    ([, strength, action, span]) => isRule || action || (isNever(strength) && span),
  );
}
