import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { HOSTS } from "../../agents/table.ts";
import type { Env } from "../../base/process.ts";
import { transact } from "../../project/journal.ts";
import { type Location, submodulesUsing } from "../../project/root.ts";
import { AGENTS_MD, changeToBlock, hasBlock } from "./agents-md.ts";
import { removeEmptyFolders } from "./empty-folders.ts";
import { hostsInUse } from "./hosts-in-use.ts";
import type { Target } from "./settings/edit.ts";
import { changesToUninstall } from "./settings/installs.ts";

/** Takes cwm out of these agents' files, or with none out of all, and returns the files that changed. Content stays. */
export function uninstall(location: Location, agents: string[], env: Env): string[] {
  const { root, stateDir } = location;
  const isMeant = (name: string): boolean => agents.length === 0 || agents.includes(name);
  // The variables are every agent's, so they go with the last.
  const keepVariables = hostsInUse(root).some(({ name }) => !isMeant(name));
  const submodules = submodulesUsing(location, env);
  const targets = HOSTS.filter(({ name }) => isMeant(name) || !keepVariables).flatMap((host) =>
    filesOf(host, root, submodules),
  );
  const written = transact(location, () => [
    ...targets.flatMap((target) => changesToUninstall(location, target, keepVariables)),
    ...(isMeant(AGENTS_MD) && hasBlock(root) ? [changeToBlock(root, undefined)] : []),
  ]);
  const files = written.map(({ file }) => file).filter((file) => !file.startsWith(stateDir));
  removeEmptyFolders(files.filter((file) => path.dirname(file) !== root));
  return files;
}

function filesOf({ settingsFiles, localFile, comments }: Host, root: string, submodules: string[]): Target[] {
  const below = localFile ? submodules.map((dir) => path.join(dir, localFile)) : [];
  return [...settingsFiles.map((name) => path.join(root, name)), ...below].map((file) => ({ file, comments }));
}
