import path from "node:path";
import type { Env } from "../../base/process.ts";

const MAX_ID_CHARS = 200;

/** As Node and the client find it. On Windows, shells such as Git Bash set a HOME that the client does not use. */
export function homeDir(env: Env): string {
  const [first, second] = process.platform === "win32" ? [env.USERPROFILE, env.HOME] : [env.HOME, env.USERPROFILE];
  return first || second || (require("node:os") as typeof import("node:os")).homedir();
}

export function configDir(env: Env): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || path.join(homeDir(env), ".claude"));
}

/** The name under `<config>/projects/` that the client gives a folder. Different folders can share one. */
export function folderId(realDir: string): string {
  // Where the two spellings of an accent name different folders, the client keeps them apart too.
  const dir = process.platform === "darwin" ? realDir.normalize("NFC") : realDir;
  const id = dir.replace(/[^a-zA-Z0-9]/g, "-");
  if (id.length <= MAX_ID_CHARS) return id;
  let sum = 0;
  for (let index = 0; index < dir.length; index++) sum = (sum * 31 + dir.charCodeAt(index)) | 0;
  return `${id.slice(0, MAX_ID_CHARS)}-${Math.abs(sum).toString(36)}`;
}
