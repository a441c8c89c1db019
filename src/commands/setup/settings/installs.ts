// The record of what init did to a settings file, by which uninstall gives the file back.

import { isDeepStrictEqual } from "node:util";
import type { Change } from "../../../base/changes.ts";
import { type Fields, fieldsOf } from "../../../base/fields.ts";
import { ifExists, readExact, readJson, readText } from "../../../base/files.ts";
import { hash } from "../../../base/hash.ts";
import { changeTo } from "../../../project/journal.ts";
import { currentPath } from "../../../project/places.ts";
import { type Location, namesHooks } from "../../../project/root.ts";
import { listRecords, recordPath } from "../../../project/state.ts";
import { type Additions, parseSettings, type Target, withOurs, withoutOurs } from "./edit.ts";

export const LAYOUT = "CWM_DAILY_LAYOUT";
export const WRITE_TO = "CWM_WRITE_TO";
/** The commands that only read, and call no model, whatever flags they are given. */
export const READ_ONLY = ["search", "why", "recall", "status", "log", "memory"];

const OUR_RULE = new RegExp(`/cwm'? (?:${READ_ONLY.join("|")}):\\*\\)$`);

/** In a record, `before` is the file without cwm, and `after` is the file as init left it. */
function recordFile(location: Location, file: string): string {
  // The project may have been moved since.
  const known = listRecords(location, "installs").map((name) => recordPath(location, "installs", name));
  const isFor = (record: string): boolean => currentPath(location, readJson<Change>(record)?.file ?? "") === file;
  return known.find(isFor) ?? recordPath(location, "installs", hash(file));
}

/** The change to the file, and its record. None where the file has it all. */
export function changesToInstall(location: Location, target: Target, additions: Additions): Change[] {
  const { file } = target;
  const before = readExact(file);
  const after = withOurs(target, before, additions);
  if (after === before) return [];
  const record: Change = { file, before: withoutInstall(location, target, before), after };
  return [{ file, before, after }, changeTo(recordFile(location, file), JSON.stringify(record))];
}

export function changesToUninstall(location: Location, target: Target, keepVariables: boolean): Change[] {
  const { file } = target;
  // A file with nothing of ours is left alone, whatever state it is in.
  if (!/hooks\/cwm-|CWM_|\/cwm\b/.test(ifExists(() => readText(file)) ?? "")) return [];
  const before = readExact(file);
  const change = { file, before, after: withoutInstall(location, target, before, keepVariables) };
  return keepVariables ? [change] : [change, changeTo(recordFile(location, file), null)];
}

function withoutInstall(
  location: Location,
  target: Target,
  exact: string | null,
  keepVariables = false,
): string | null {
  const record = readJson<Change>(recordFile(location, target.file));
  if (exact === null || (!record && !namesHooks(exact))) return exact;
  const original = record?.before ?? null;
  const recorded = record ? variablesSet(target, record) : [LAYOUT];
  const isUntouched = exact === record?.after && !namesHooks(original ?? "");
  if (isUntouched && !(keepVariables && recorded.length > 0)) return original;
  // Team mode may have come with a pull, after the record was made.
  const env = keepVariables ? [] : [...new Set([...recorded, WRITE_TO])];
  const text = withoutOurs(target, exact, { env, isOurRule: (rule) => OUR_RULE.test(rule), original });
  return original === null && /^\s*\{\s*\}\s*$/.test(text) ? null : text;
}

function variablesSet(target: Target, { before, after }: Change): string[] {
  const variables = (text: string | null): Fields => fieldsOf(parseSettings(target, text).env);
  const [old, set] = [variables(before), variables(after)];
  return Object.keys(set).filter((name) => !isDeepStrictEqual(set[name], old[name]));
}
