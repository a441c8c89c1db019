// The shells in which agents run hooks and commands.
import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { type Env, findProgram } from "../../base/process.ts";
import { type Installation, installedCommand, powerShellCommand } from "../../project/command.ts";

/** One of an agent's shell tools, and how it runs cwm. */
export type Shell = { tool: "Bash" | "PowerShell"; cwm: string };

/** The shell tools that an agent has here. It prefers the first. */
export function shellsOf(host: Host, installation: Installation): [Shell, ...Shell[]] {
  const bash: Shell = { tool: "Bash", cwm: installedCommand(installation) };
  if (process.platform !== "win32") return [bash];
  const powerShell: Shell = { tool: "PowerShell", cwm: powerShellCommand(installation.scriptsDir) };
  return findGitBash(host, installation.env) ? [bash, powerShell] : [powerShell, bash];
}

/** The rule that lets Claude Code run a command of cwm, with any arguments, without asking. */
export const allowRule = ({ tool, cwm }: Shell, command: string): string => `${tool}(${cwm} ${command}:*)`;

/** The shell in which an agent runs a hook's command here, with the arguments that go before the command. */
export function hookShell(host: Host, env: Env): [string, ...string[]] {
  if (process.platform !== "win32") return [findProgram("sh", env) ?? "/bin/sh", "-c"];
  const bash = findGitBash(host, env);
  if (bash) return [bash, "-c"];
  return [findProgram("pwsh", env) ?? "powershell.exe", "-NoProfile", "-NonInteractive", "-Command"];
}

/** Git's installer puts only its `cmd` folder on PATH. A `bash` that is on PATH may be that of WSL. */
function findGitBash(host: Host, env: Env): string | undefined {
  if (host !== DEFAULT_HOST) return undefined;
  const git = findProgram("git", env);
  const places = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    ...["../..", "../../.."].map((up) => git && path.join(git, up, "bin", "bash.exe")),
    env.ProgramFiles && path.join(env.ProgramFiles, "Git", "bin", "bash.exe"),
  ];
  return places.find((file) => file && findProgram(file, env));
}
