import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { HOSTS } from "../../agents/table.ts";
import { ifExists, readText } from "../../base/files.ts";
import { namesHooks } from "../../project/root.ts";

/** The agents whose settings in this project name our hooks. */
export function hostsInUse(root: string): Host[] {
  return HOSTS.filter(({ settingsFiles }) =>
    settingsFiles.some((name) => namesHooks(ifExists(() => readText(path.join(root, name))) ?? "")),
  );
}
