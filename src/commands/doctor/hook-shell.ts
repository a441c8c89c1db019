import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { type Env, findProgram } from "../../base/process.ts";

/** The shell in which an agent runs a hook's command here, with the arguments that go before the command. */
export function hookShell(host: Host, env: Env): [string, ...string[]] {
  if (process.platform !== "win32") return [findProgram("sh", env) ?? "/bin/sh", "-c"];
  const bash = host === DEFAULT_HOST && findGitBash(env);
  if (bash) return [bash, "-c"];
  return [findProgram("pwsh", env) ?? "powershell.exe", "-NoProfile", "-NonInteractive", "-Command"];
}

/** Git's installer puts only its `cmd` folder on PATH. A `bash` that is on PATH may be that of WSL. */
function findGitBash(env: Env): string | undefined {
  const git = findProgram("git", env);
  const places = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    ...["../..", "../../.."].map((up) => git && path.join(git, up, "bin", "bash.exe")),
    env.ProgramFiles && path.join(env.ProgramFiles, "Git", "bin", "bash.exe"),
  ];
  return places.find((file) => file && findProgram(file, env));
}
