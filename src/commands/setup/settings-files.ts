// Which settings file is given what, and the record by which `uninstall` gives the file back.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import { type Hook, type Host, partsNeeded } from "../../agents/host.ts";
import { HOSTS } from "../../agents/table.ts";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { isFile, readExact, readJson, readTextIfThere, relativePath } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { type Fields, fieldsOf } from "../../base/json.ts";
import { excludeFile, findCheckout } from "../../git/checkout.ts";
import { isIgnored } from "../../git/ignored.ts";
import { hasGit } from "../../git/run.ts";
import { isUncommitted, listTracked } from "../../git/work-tree.ts";
import { withRules } from "../../history/work-tree-store.ts";
import { changeTo } from "../../project/journal.ts";
import { currentPath } from "../../project/places.ts";
import type { Project } from "../../project/project.ts";
import { type Location, namesHooks, submodulesUsing } from "../../project/root.ts";
import { listRecords, recordPath } from "../../project/state.ts";
import { hasBlock } from "./agents-md.ts";
import { type Additions, parseSettings, type SettingsFile, withOurs, withoutOurs } from "./settings-text.ts";
import { allowRule, type Shell } from "./shells.ts";

export type Wishes = {
  hosts: Host[];
  /** Leave alone the files that a team shares. */
  local: boolean;
  /** Whether Claude Code's hooks go into its shared file too, and not only into the local one. */
  sharesClaude: boolean;
  env: Record<string, string>;
  /** Those of Claude Code, for its allow rules. */
  shells: Shell[];
  /** The version of Claude Code, if one was found. */
  version: string | undefined;
  /** The start text's room: as the shared settings have it, and as this user has. */
  room: { shared: number; own: number };
};

/** The file is `name` in `dir`. `personal`: git must not see it. */
type PlannedFile = SettingsFile & { dir: string; name: string; additions: Additions; personal: boolean };

export function knows(version: string | undefined, { since }: Hook): boolean {
  return !since || (version !== undefined && version.localeCompare(since, "en", { numeric: true }) >= 0);
}

/** Those that the client knows, with as many parts of the start text as the room needs. */
export function wantedHooks({ hooks, cap }: Host, room: number, version?: string): Hook[] {
  return hooks.filter((hook) => knows(version, hook) && (hook.part ?? 1) <= partsNeeded(room, cap));
}

export function planSettings(project: Project, wishes: Wishes): PlannedFile[] {
  const { root } = project;
  const { hosts, local, sharesClaude, env, shells, version, room } = wishes;
  const planned = new Map<string, PlannedFile>();
  const add = (dir: string, name: string, additions: Additions, comments?: boolean): void => {
    const file = path.join(dir, name);
    const all = { ...planned.get(file)?.additions, ...additions };
    planned.set(file, { dir, name, file, comments, additions: all, personal: local || name === LOCAL_SETTINGS });
  };
  // cwm reads its variables from these files itself, whichever agent is used.
  if (Object.keys(env).length > 0) add(root, local ? LOCAL_SETTINGS : SHARED_SETTINGS, { env });
  const allow = shells.flatMap((shell) => READ_ONLY.map((command) => allowRule(shell, command)));
  for (const host of hosts) {
    const { settingsFiles, localFile, greeting = [], comments } = host;
    const shared = localFile && !sharesClaude ? [] : settingsFiles.filter((name) => name !== localFile);
    for (const name of shared) add(root, name, { hooks: wantedHooks(host, room.shared).concat(greeting) }, comments);
    if (!localFile) continue;
    // In a subfolder the client ignores the shared file, and in a submodule the root's local file too.
    for (const dir of [root, ...submodulesUsing(project, project.env)]) {
      add(dir, localFile, { hooks: wantedHooks(host, room.own, version), allow });
    }
  }
  return [...planned.values()];
}

/** The lines for `.git/info/exclude` that keep a person's own settings out of git. */
export function changesToHide({ env }: Project, planned: PlannedFile[]): Change[] {
  const rules = new Map<string, string[]>();
  for (const { dir, name, file } of planned.filter(({ personal }) => personal)) {
    if (name !== LOCAL_SETTINGS && listTracked({ root: dir, env }, [name]).length > 0) {
      throw new UserError(`${file} is committed, and its agent has no file for you alone. Run init without --local.`);
    }
    const checkout = findCheckout(dir);
    if (!checkout || !hasGit({ root: dir, env }) || isIgnored(path.join(dir, name), env)) continue;
    const exclude = excludeFile(checkout);
    rules.set(exclude, [...(rules.get(exclude) ?? []), `**/${relativePath(".", name)}`]);
  }
  return [...rules].map(([file, lines]) => withRules(path.dirname(file), path.basename(file), lines));
}

export const LAYOUT = "CWM_DAILY_LAYOUT";
export const WRITE_TO = "CWM_WRITE_TO";
/** The commands that only read, and call no model, whatever flags they are given. */
const READ_ONLY = ["search", "why", "recall", "status", "log", "memory"];

const OUR_RULE = new RegExp(`[/\\\\]cwm(?:\\.cjs)?'? (?:${READ_ONLY.join("|")}):\\*\\)$`);

/** In a record, `before` is the file without cwm, and `after` is the file as init left it. */
function recordFile(location: Location, file: string): string {
  // The project may have been moved since.
  const known = listRecords(location, "installs").map((name) => recordPath(location, "installs", name));
  const isFor = (record: string): boolean => currentPath(location, readJson<Change>(record)?.file ?? "") === file;
  return known.find(isFor) ?? recordPath(location, "installs", hash(file));
}

/** Whether the project's shared settings have our hooks, which nobody put there on this machine. */
export function isJoiner(location: Project): boolean {
  const names = HOSTS.flatMap(({ settingsFiles }) => settingsFiles).filter((name) => name !== LOCAL_SETTINGS);
  const setUp = names.map((name) => path.join(location.root, name)).filter((file) => namesHooks(readTextIfThere(file)));
  if (setUp.length > 0) return !setUp.some((file) => isFile(recordFile(location, file)));
  // There is no record of the block in AGENTS.md.
  return hasBlock(location.root) && hasGit(location) && !isUncommitted(location, "AGENTS.md");
}

/** The change to the file, and its record. None where the file has it all. */
export function changesToInstall(location: Location, target: PlannedFile): Change[] {
  const { file, additions } = target;
  const before = readExact(file);
  const after = withOurs(target, before, additions);
  if (after === before) return [];
  const record: Change = { file, before: withoutInstall(location, target, before), after };
  return [{ file, before, after }, changeTo(recordFile(location, file), JSON.stringify(record))];
}

export function changesToUninstall(location: Location, target: SettingsFile, keepVariables: boolean): Change[] {
  const { file } = target;
  // A file with nothing of ours is left alone, whatever state it is in.
  if (!/hooks\/cwm-|CWM_|\/cwm\b/.test(readTextIfThere(file))) return [];
  const before = readExact(file);
  const change = { file, before, after: withoutInstall(location, target, before, keepVariables) };
  return keepVariables ? [change] : [change, changeTo(recordFile(location, file), null)];
}

function withoutInstall(
  location: Location,
  target: SettingsFile,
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

function variablesSet(target: SettingsFile, { before, after }: Change): string[] {
  const variables = (text: string | null): Fields => fieldsOf(parseSettings(target, text).env);
  const [old, set] = [variables(before), variables(after)];
  return Object.keys(set).filter((name) => !isDeepStrictEqual(set[name], old[name]));
}
