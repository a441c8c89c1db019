// The slash commands. What the user types after one never enters a shell line: the agent passes it on standard input.
import fs from "node:fs";
import path from "node:path";
import templates from "../../../templates/commands?folder";
import { configDir } from "../../agents/claude/folders.ts";
import { readText, removeFile, writeAtomic } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { fill } from "../../base/template.ts";

const OURS = "<!-- Written by cwm";
const ALLOWED = ["memory", "note", "search", "compile", "status"];

/** Each command's file name and text. `cwm` is how a shell runs cwm. */
export function renderCommands(cwm: string): [string, string][] {
  const rules = Object.fromEntries(ALLOWED.map((name) => [name, JSON.stringify(`Bash(${cwm} ${name}:*)`)]));
  return Object.entries(templates).map(([name, text]) => [name, fill(text, { ...rules, cwm })]);
}

/** `own`: the file is the user's. */
export function listCommands(env: Env): { name: string; file: string; state: "missing" | "ours" | "own" }[] {
  return Object.keys(templates).map((name) => {
    const file = path.join(configDir(env), "commands", name);
    if (!fs.lstatSync(file, { throwIfNoEntry: false })) return { name, file, state: "missing" };
    return { name, file, state: fs.existsSync(file) && readText(file).includes(OURS) ? "ours" : "own" };
  });
}

/** Returns the files that changed, and those of the user's own that were left alone. */
export function installCommands(cwm: string, env: Env): { written: string[]; kept: string[] } {
  const texts = new Map(renderCommands(cwm));
  const result = { written: [] as string[], kept: [] as string[] };
  for (const { name, file, state } of listCommands(env)) {
    const text = texts.get(name) ?? "";
    if (state === "own") result.kept.push(file);
    else if (state === "missing" || readText(file) !== text) {
      writeAtomic(file, text);
      result.written.push(file);
    }
  }
  return result;
}

export function removeCommands(env: Env): string[] {
  const files = listCommands(env).flatMap(({ file, state }) => (state === "ours" ? file : []));
  for (const file of files) removeFile(file);
  return files;
}
