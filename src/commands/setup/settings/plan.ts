// Which settings file is given what.
import path from "node:path";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../../agents/claude/settings.ts";
import type { Hook, Host } from "../../../agents/host.ts";
import type { Additions, Target } from "./edit.ts";
import { READ_ONLY } from "./installs.ts";

export type Wishes = {
  hosts: Host[];
  /** Leave alone the files that a team shares. */
  local: boolean;
  env: Record<string, string>;
  /** How a shell runs cwm. */
  cwm: string;
  /** The version of Claude Code, if one was found. */
  version: string | undefined;
};

/** The file is `name` in `dir`. `personal`: git must not see it. */
export type Planned = Target & { dir: string; name: string; additions: Additions; personal: boolean };

export function knows(version: string | undefined, { since }: Hook): boolean {
  return !since || (version !== undefined && version.localeCompare(since, "en", { numeric: true }) >= 0);
}

export function planSettings(root: string, submodules: string[], wishes: Wishes): Planned[] {
  const planned = wishes.hosts.flatMap((host) => [
    ...planSharedFiles(root, host, wishes),
    // In a subfolder the client ignores the shared file, and in a submodule the root's local file too.
    ...[root, ...submodules].flatMap((dir) => planLocalFile(dir, host, wishes)),
  ]);
  if (Object.keys(wishes.env).length === 0) return planned;
  // cwm reads its variables from these files itself, whichever agent is used.
  const place = placeOf(root, wishes.local ? LOCAL_SETTINGS : SHARED_SETTINGS);
  const { additions } = planned.find(({ file }) => file === place.file) ?? {};
  const withVariables = { ...place, additions: { ...additions, env: wishes.env }, personal: wishes.local };
  return [withVariables, ...planned.filter(({ file }) => file !== place.file)];
}

function placeOf(dir: string, name: string): Pick<Planned, "dir" | "name" | "file"> {
  return { dir, name, file: path.join(dir, name) };
}

function planSharedFiles(
  root: string,
  { settingsFiles, localFile, hooks, comments }: Host,
  { local }: Wishes,
): Planned[] {
  if (local && localFile) return [];
  const additions = { hooks: hooks.filter(({ since }) => !since) };
  const names = settingsFiles.filter((name) => name !== localFile);
  return names.map((name) => ({ ...placeOf(root, name), comments, additions, personal: local }));
}

function planLocalFile(dir: string, { localFile, hooks, allowRule }: Host, { version, cwm }: Wishes): Planned[] {
  if (!localFile) return [];
  const allow = allowRule && READ_ONLY.map((command) => allowRule(`${cwm} ${command}`));
  const additions = { hooks: hooks.filter((hook) => knows(version, hook)), allow };
  return [{ ...placeOf(dir, localFile), additions, personal: true }];
}
