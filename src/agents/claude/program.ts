// Where Claude Code is when PATH does not say: many people start it by an alias, or from an editor.
import fs from "node:fs";
import path from "node:path";
import { listNames } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { findProgram } from "../../base/process.ts";
import { configDir, homeDir } from "./folders.ts";

const EDITORS = [".vscode", ".vscode-server", ".vscode-insiders", ".cursor", ".cursor-server", ".windsurf"];

/** Only Linux says what another process runs. A client that Node runs cannot be told from Node. */
export function findRunningClaude(env: Env): string | undefined {
  const link = `/proc/${Number(env.CLAUDE_PID)}/exe`;
  const program = fs.existsSync(link) ? fs.readlinkSync(link) : "";
  return /\/claude[^/]*(?:\/versions\/[^/]+)?$/.test(program) ? program : undefined;
}

export function findClaudeOffPath(env: Env): string | undefined {
  const home = homeDir(env);
  const folders = [path.join(configDir(env), "local"), path.join(home, ".local", "bin")];
  const inFolder = (dir: string): string | undefined => findProgram(path.join(dir, "claude"), env);
  return folders.map(inFolder).find(Boolean) ?? editorBundles(home).map(inFolder).find(Boolean);
}

/** Newest first. */
function editorBundles(home: string): string[] {
  return EDITORS.flatMap((editor) => {
    const dir = path.join(home, editor, "extensions");
    return listNames(dir)
      .filter((name) => name.startsWith("anthropic.claude-code-"))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => path.join(dir, name, "resources", "native-binary"));
  });
}
