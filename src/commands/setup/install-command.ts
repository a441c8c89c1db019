// The command by which a teammate gets cwm from where this copy came. The greeting gives it to those who have none.
import path from "node:path";
import { readIfThere } from "../../base/files.ts";
import { type Fields, fieldsOf, parseJson, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { findCheckout } from "../../git/checkout.ts";
import { configValue } from "../../git/revisions.ts";

const PACKAGE = "claude-wiki-memory";

const manifestIn = (dir: string): Fields => fieldsOf(parseJson(readIfThere(path.join(dir, "package.json"))));

/** `engineDir` is the folder of the running bundle. */
export function findInstallCommand(engineDir: string, env: Env): string | undefined {
  const root = path.dirname(engineDir);
  // An installed engine may lie in a repository of the user's, such as that of their dotfiles.
  if (manifestIn(root).name !== PACKAGE) return undefined;
  if (findCheckout(root)?.top === root) return commandFrom(configValue({ root, env }, "remote.origin.url") ?? "");
  const askedOfNpx = stringOf(fieldsOf(manifestIn(path.join(root, "..", "..")).dependencies)[PACKAGE]);
  return commandFrom(askedOfNpx || (env.CWM_SOURCE ?? ""));
}

/** The command is committed. So a path on this machine gives none, nor does a signed address, and a login is left out. */
export function commandFrom(source: string): string | undefined {
  const address = source
    .replace(/^git\+/, "")
    .replace(/^([\w.-]+@[\w.-]+):\/?/, "ssh://$1/")
    .replace(/^(https?:\/\/)[^/]*@/, "$1")
    .replace(/^(ssh:\/\/)(?!git@)[^/]*@/, "$1");
  if (!/^(?:(?:https?|ssh):\/\/(?:git@)?|(?:github|gitlab|bitbucket):)[\w.~:/#+-]+$/.test(address)) return undefined;
  if (/\.(?:tgz|tar\.gz)$/.test(address)) return `npm install --global ${address} && cwm init`;
  return `npx --allow-git=root ${address.includes("://") ? "git+" : ""}${address} init`;
}
