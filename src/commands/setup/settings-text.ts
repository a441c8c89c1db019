// Our hooks, variables and allow rules, spliced into and out of the text of a settings file. Every other byte stays.
import { findNodeAtLocation, type JSONPath, type Node, parseTree, stripComments } from "jsonc-parser";
import { type Hook, isOurCommand, isReleasedCommand } from "../../agents/host.ts";
import type { HookPlace } from "../../agents/inspector.ts";
import { UserError } from "../../base/errors.ts";
import { type Fields, fieldsOf, isRecord, listOf, stringOf } from "../../base/json.ts";
import { toLf } from "../../base/text.ts";
import { insertAt, removeAt, replaceAt } from "./json-splice.ts";

/** A settings file. `comments`: its agent allows them. */
export type SettingsFile = { file: string; comments?: boolean };
/** Without `hooks`, those in the file are left as they are. */
export type Additions = { hooks?: Hook[]; env?: Record<string, string>; allow?: string[] };
/** What to take out beside the hooks. `original` is the file before cwm: what it had is kept or put back. */
export type Removals = { env: string[]; isOurRule: (rule: string) => boolean; original: string | null };

const ALLOW = ["permissions", "allow"];

export class UnreadableSettings extends UserError {
  readonly file: string;
  readonly reason: string;
  constructor(file: string, reason: string) {
    super(`${file} cannot be merged: ${reason}. Mend it and run the command again. Nothing was changed.`);
    this.file = file;
    this.reason = reason;
  }
}

function refuse({ file }: SettingsFile, reason: string): never {
  throw new UnreadableSettings(file, reason);
}

export function parseSettings(target: SettingsFile, exact: string | null): Fields {
  const text = toLf(exact ?? "").trim() || "{}";
  let values: unknown;
  try {
    values = JSON.parse(target.comments ? stripComments(text) : text);
  } catch (error) {
    const suspects = target.comments ? "a trailing comma" : "a comment or a trailing comma";
    refuse(
      target,
      `it is not strict JSON, so its agent cannot read it either. Look for ${suspects} (${(error as Error).message})`,
    );
  }
  return isRecord(values) ? values : refuse(target, "it is not a JSON object");
}

/** Refuses a file in which an item added to the array or object `at` would not count. */
function checkWayTo(target: SettingsFile, text: string, at: JSONPath, type: Node["type"]): void {
  const root = parseTree(toLf(text)) as Node;
  at.forEach((key, depth) => {
    const named = findNodeAtLocation(root, at.slice(0, depth))?.children?.filter(
      (pair) => pair.children?.[0]?.value === key,
    );
    const wanted = depth === at.length - 1 ? type : "object";
    if (named && named.length > 1) refuse(target, `a key stands in it twice ("${key}")`);
    if (named?.[0] && named[0].children?.[1]?.type !== wanted)
      refuse(target, `"${at.slice(0, depth + 1).join(".")}" is not an ${wanted}`);
  });
}

const valueAt = (values: unknown, at: JSONPath): unknown =>
  at.reduce((value, key) => (value as Fields | undefined)?.[key], values);

type Found = { event: string; matcher: unknown; command: string; entry: Fields; at: JSONPath };

function listOurHooks(values: Fields): Found[] {
  const all = Object.entries(fieldsOf(values.hooks)).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, index) =>
      listOf(fieldsOf(group).hooks).map((hook, place) => ({
        event,
        matcher: fieldsOf(group).matcher,
        command: stringOf(fieldsOf(hook).command),
        entry: fieldsOf(hook),
        at: ["hooks", event, index, "hooks", place],
      })),
    ),
  );
  return all.filter(({ command }) => isOurCommand(command));
}

function matches({ event, matcher, command }: Found, hook: Hook): boolean {
  const isForOtherTools = isReleasedCommand(command) && matcher !== hook.matcher;
  // A command may name its job by a launcher of its own, such as cwm-session-end.
  const hasMark = [command, command.replace("hooks/cwm-", " ")].some((text) => text.includes(hook.mark));
  return event === hook.event && hasMark && !isForOtherTools;
}

/** Where these hooks stand in the file. */
export function placesOf(hooks: Hook[], target: SettingsFile, text: string): HookPlace[] {
  const found = listOurHooks(parseSettings(target, text));
  return hooks.flatMap((hook) =>
    found.filter((each) => matches(each, hook)).map((each) => ({ ...each, hook, file: target.file })),
  );
}

export function withOurs(
  target: SettingsFile,
  exact: string | null,
  { hooks, env = {}, allow = [] }: Additions,
): string {
  let text = toLf(exact ?? "").trim() ? (exact ?? "") : "{}\n";
  const values = parseSettings(target, text);
  if (hooks) text = withHooks(target, text, hooks);
  for (const [name, value] of Object.entries(env)) {
    checkWayTo(target, text, ["env"], "object");
    text = replaceAt(text, ["env", name], value);
  }
  for (const rule of allow.filter((each) => !listOf(valueAt(values, ALLOW)).includes(each))) {
    checkWayTo(target, text, ALLOW, "array");
    text = insertAt(text, [...ALLOW, -1], rule);
  }
  return text;
}

/** Afterwards our hooks in the file are just these. One that is there already keeps its place and a user's edits. */
function withHooks(target: SettingsFile, exact: string, hooks: Hook[]): string {
  const found = listOurHooks(parseSettings(target, exact));
  const unwanted = found.filter((each) => !hooks.some((hook) => matches(each, hook))).map(({ at }) => at);
  const missing = hooks.filter((hook) => !found.some((each) => matches(each, hook)));
  let text = exact;
  for (const old of found.filter(({ command }) => isReleasedCommand(command))) {
    const hook = hooks.find((each) => matches(old, each));
    if (hook) text = replaceAt(text, [...old.at, "command"], hook.command);
  }
  text = removeAll(target, text, unwanted, {});
  for (const event of new Set(missing.map((hook) => hook.event))) {
    checkWayTo(target, text, ["hooks", event], "array");
    const group = missing.filter((hook) => hook.event === event);
    const entries = group.map(({ command, options }) => ({ type: "command", command, ...options }));
    text = insertAt(text, ["hooks", event, -1], { matcher: group[0]?.matcher, hooks: entries });
  }
  return text;
}

export function withoutOurs(target: SettingsFile, exact: string, { env, isOurRule, original }: Removals): string {
  const had = parseSettings(target, original);
  const values = parseSettings(target, exact);
  const hooks = listOurHooks(values);
  for (const { event } of hooks) checkWayTo(target, exact, ["hooks", event], "array");
  const rules = listOf(valueAt(values, ALLOW)).flatMap((rule, index) =>
    isOurRule(stringOf(rule)) && !listOf(valueAt(had, ALLOW)).includes(rule) ? [[...ALLOW, index]] : [],
  );
  let text = removeAll(target, exact, [...hooks.map(({ at }) => at), ...rules], had);
  for (const at of env.map((name) => ["env", name]).filter((each) => valueAt(values, each) !== undefined)) {
    text = valueAt(had, at) === undefined ? removeAll(target, text, [at], had) : replaceAt(text, at, valueAt(had, at));
  }
  return text;
}

/** Removes the items, which are in the text's order, and whatever that leaves empty and `had` did not have. */
function removeAll(target: SettingsFile, exact: string, items: JSONPath[], had: Fields): string {
  const remove = (text: string, at: JSONPath): string => {
    const parent = at.slice(0, -1);
    const isHookList = parent.length === 3;
    const alone = isHookList || Object.keys(valueAt(parseSettings(target, text), parent) ?? {}).length === 1;
    const parentIsOurs = parent.length > 2 || (parent.length > 0 && valueAt(had, parent) === undefined);
    return alone && parentIsOurs ? remove(text, parent) : removeAt(text, at);
  };
  return items.reduceRight(remove, exact);
}
