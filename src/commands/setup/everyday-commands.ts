// The everyday commands. What the user types after one never enters a shell line: the agent passes it on standard input.
import fs from "node:fs";
import path from "node:path";
import templates from "../../../templates/commands?folder";
import plainTemplates from "../../../templates/commands-plain?folder";
import type { EverydayCommand, Host } from "../../agents/host.ts";
import { ifExists, readTextIfThere, removeFile, writeAtomic } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { fill } from "../../base/text.ts";
import type { Installation } from "../../project/command.ts";
import { allowRule, type Shell, shellsOf } from "./shells.ts";

const OURS = "<!-- Written by cwm";
const ALLOWED = ["memory", "note", "search", "compile", "status"];
const FRONT_MATTER = /^---\n[\s\S]*?\n---\n/;
/** A line that Claude Code replaces with what the command prints. */
const OUTPUT_LINE = /^!`(.*) 2>&1 \|\| true`$/gm;
const HERE_DOCUMENT = /- <<'CWM_END'(\n.*\n)CWM_END/g;
const ANY_SHELL: Shell = { tool: "Bash", cwm: "cwm" };

const withoutOutputLines = (text: string): string => text.replace(OUTPUT_LINE, "Run `$1` to see it.");

/** There the text is an argument: Claude Code would ask about a pipe, and Windows PowerShell pipes only ASCII. */
function forPowerShell(template: string): string {
  return withoutOutputLines(template).replace(HERE_DOCUMENT, "@'$1'@").replaceAll("```sh", "```powershell");
}

export function renderCommands(shell: Shell): EverydayCommand[] {
  const { tool, cwm } = shell;
  const rules = Object.fromEntries(ALLOWED.map((name) => [name, JSON.stringify(allowRule(shell, name))]));
  return Object.entries(templates).map(([file, template]) => {
    const inShell = (text: string): string => (tool === "PowerShell" ? forPowerShell(text) : text);
    const plain = inShell(plainTemplates[file] ?? template);
    return {
      name: path.basename(file, ".md"),
      description: /^description: (.*)/m.exec(plain)?.[1] ?? "",
      source: fill(inShell(template), { ...rules, cwm }),
      prose: fill(withoutOutputLines(plain.replace(FRONT_MATTER, "")), { cwm }),
    };
  });
}

/** `own`: the command is the user's. */
type Listed = { name: string; file: string; state: "missing" | "ours" | "own"; files: [string, string][] };

export function listCommands(env: Env, host: Host, shell = ANY_SHELL): Listed[] {
  return renderCommands(shell).map((command) => {
    const files = host.commandFiles(command, env);
    const file = files[0]?.[0] ?? "";
    return { name: command.name, file, state: stateOf(file), files };
  });
}

function stateOf(file: string): Listed["state"] {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })) return "missing";
  return readTextIfThere(file).includes(OURS) ? "ours" : "own";
}

/** Returns the files that changed, and those of the user's own that were left alone. */
export function installCommands(hosts: Host[], installation: Installation): { written: string[]; kept: string[] } {
  const listed = hosts.flatMap((host) => listCommands(installation.env, host, shellsOf(host, installation)[0]));
  const outdated = listed
    .filter(({ state }) => state !== "own")
    .flatMap(({ files }) => files)
    .filter(([file, text]) => readTextIfThere(file) !== text);
  for (const [file, text] of outdated) writeAtomic(file, text);
  return {
    written: outdated.map(([file]) => file),
    kept: listed.filter(({ state }) => state === "own").map(({ file }) => file),
  };
}

export function removeCommands(hosts: Host[], env: Env): string[] {
  const listed = hosts.flatMap((host) => listCommands(env, host));
  const files = listed.filter(({ state }) => state === "ours").flatMap(({ files }) => files.map(([file]) => file));
  for (const file of files) removeFile(file);
  removeEmptyFolders(files);
  return files;
}

/** Removes the folder of each of these files, innermost first, where their removal has left it empty. */
export function removeEmptyFolders(files: string[]): void {
  for (const dir of files.map((file) => path.dirname(file)).sort((a, b) => b.length - a.length)) {
    if (ifExists(() => fs.lstatSync(dir).isDirectory() && fs.readdirSync(dir).length === 0)) fs.rmdirSync(dir);
  }
}
