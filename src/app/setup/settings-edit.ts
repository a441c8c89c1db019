// Our hooks and values, spliced into and out of the text of a settings file. Every other byte stays.
import { isDeepStrictEqual } from "node:util";
import type { JSONPath } from "jsonc-parser";
import { UserError } from "../../base/errors.ts";
import { type Fields, fieldsOf, isRecord, stringOf } from "../../base/fields.ts";
import { toLf } from "../../base/text.ts";
import { namesHooks } from "../../project/root.ts";
import { HOOK_TIMEOUT_SECONDS, HOOKS } from "./hook-commands.ts";
import { insertAt, removeAt } from "./json-splice.ts";

function refuse(file: string, cause: string): never {
  throw new UserError(`${file} cannot be merged: ${cause}. Mend it and run the command again. Nothing was changed.`);
}

function parse(file: string, text: string): Fields {
  let values: unknown;
  try {
    values = JSON.parse(toLf(text));
  } catch (error) {
    refuse(
      file,
      `it is not strict JSON, so Claude Code ignores it too. Look for a comment or a trailing comma (${(error as Error).message})`,
    );
  }
  if (!isRecord(values)) refuse(file, "it is not a JSON object");
  for (const key of ["hooks", "env"])
    if (key in values && !isRecord(values[key])) refuse(file, `"${key}" is not an object`);
  for (const { event } of HOOKS) {
    if (event in fieldsOf(values.hooks) && !Array.isArray(fieldsOf(values.hooks)[event]))
      refuse(file, `"hooks.${event}" is not an array`);
  }
  return values;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const valueAt = (values: unknown, at: JSONPath): unknown =>
  at.reduce((value, key) => (value as Fields | undefined)?.[key], values);

/** Where our hooks for one event stand. */
export function findOurHooks(values: Fields, { event, name }: (typeof HOOKS)[number]): JSONPath[] {
  return listOf(fieldsOf(values.hooks)[event]).flatMap((group, index) =>
    listOf(fieldsOf(group).hooks).flatMap((hook, place) =>
      stringOf(fieldsOf(hook).command).includes(`hooks/cwm-${name}`) ? [["hooks", event, index, "hooks", place]] : [],
    ),
  );
}

/** `env` holds values to set where the file has none. */
export function withHooks(file: string, exact: string | null, env: Record<string, string>): string {
  let text = toLf(exact ?? "").trim() ? (exact ?? "") : "{}\n";
  const expected = parse(file, text);
  for (const hook of HOOKS.filter((each) => findOurHooks(expected, each).length === 0)) {
    const group = { hooks: [{ type: "command", command: hook.command, timeout: HOOK_TIMEOUT_SECONDS }] };
    text = insertAt(text, ["hooks", hook.event, -1], group);
    expected.hooks = {
      ...fieldsOf(expected.hooks),
      [hook.event]: [...listOf(fieldsOf(expected.hooks)[hook.event]), group],
    };
  }
  for (const [name, value] of Object.entries(env).filter(([key]) => !(key in fieldsOf(expected.env)))) {
    text = insertAt(text, ["env", name], value);
    expected.env = { ...fieldsOf(expected.env), [name]: value };
  }
  if (!isDeepStrictEqual(parse(file, text), expected)) refuse(file, "a key stands in it twice");
  return text;
}

/** Removes our hooks, the named variables, and whatever that leaves empty and `original` did not have. */
export function withoutHooks(file: string, exact: string, env: string[], original: string | null): string {
  if (!namesHooks(exact)) return exact;
  const had: unknown = JSON.parse(toLf(original ?? "").trim() || "{}");
  let text = exact;
  const remove = (at: JSONPath): void => {
    const values = parse(file, text);
    const parent = at.slice(0, -1);
    const isGroup = parent.length === 3;
    const alone = isGroup || Object.keys(valueAt(values, parent) ?? {}).length === 1;
    if (alone && parent.length > 0 && (parent.length > 2 || valueAt(had, parent) === undefined)) remove(parent);
    else text = removeAt(text, at);
  };
  const values = parse(file, exact);
  for (const name of env) if (name in fieldsOf(values.env)) remove(["env", name]);
  for (const hook of HOOKS) for (const at of findOurHooks(values, hook).reverse()) remove(at);
  if (HOOKS.some((hook) => findOurHooks(parse(file, text), hook).length > 0)) refuse(file, "a key stands in it twice");
  return text;
}
