// Which settings file is given what.
import path from "node:path";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import type { Hook, Host } from "../../agents/host.ts";
import { READ_ONLY } from "./installs.ts";
import type { Additions, Target } from "./settings-edit.ts";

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

/** `personal`: git must not see the file. */
export type Planned = Target & { additions: Additions; personal: boolean };

export function knows(version: string | undefined, { since }: Hook): boolean {
  return !since || (version !== undefined && version.localeCompare(since, "en", { numeric: true }) >= 0);
}

export function planSettings(root: string, wishes: Wishes): Planned[] {
  const planned = wishes.hosts.flatMap((host) => planHost(root, host, wishes));
  if (Object.keys(wishes.env).length === 0) return planned;
  // cwm reads its variables from these files itself, whichever agent is used.
  const file = path.join(root, wishes.local ? LOCAL_SETTINGS : SHARED_SETTINGS);
  const { additions } = planned.find((each) => each.file === file) ?? {};
  const withVariables = { file, additions: { ...additions, env: wishes.env }, personal: wishes.local };
  return [withVariables, ...planned.filter((each) => each.file !== file)];
}

/** A local file repeats the hooks, because the client ignores the shared one when it is launched in a subfolder. */
function planHost(root: string, host: Host, wishes: Wishes): Planned[] {
  const shared = host.settingsFiles.filter((name) => name !== host.localFile);
  const additions = { hooks: host.hooks.filter(({ since }) => !since) };
  return [
    ...(wishes.local && host.localFile ? [] : shared).map((name) => ({
      file: path.join(root, name),
      comments: host.comments,
      additions,
      personal: wishes.local,
    })),
    ...planLocalFile(root, host, wishes),
  ];
}

function planLocalFile(root: string, { localFile, hooks, allowRule }: Host, { version, cwm }: Wishes): Planned[] {
  if (!localFile) return [];
  const allow = allowRule && READ_ONLY.map((command) => allowRule(`${cwm} ${command}`));
  const additions = { hooks: hooks.filter((hook) => knows(version, hook)), allow };
  return [{ file: path.join(root, localFile), additions, personal: true }];
}
