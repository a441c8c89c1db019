// A tool call that is about to run, in words that are the same for every agent.

import { type Fields, fieldsOf, listOf, stringOf } from "../base/json.ts";
import { patchedFiles } from "./tool-calls.ts";
import { resolveToolPath } from "./tool-path.ts";

/** With no `from`, `to` is the file's whole text. */
type Replacement = { from?: string; to: string };

export type Attempt = {
  /** Empty for an edit tool. */
  command: string;
  powershell?: boolean;
  cwd: string;
  /** The files of an edit tool, and what it does to their text, where that is known. */
  edited: string[];
  replacements?: Replacement[];
  /** A prompt that the agent sends to itself, for later. */
  scheduled?: string;
};

/** From the fields that the agents' tools have in common. */
export function attemptOf(input: Fields, cwd: string): Attempt {
  const edits = input.edits ? listOf(input.edits).map(fieldsOf) : [input];
  return {
    command: stringOf(input.command),
    // On Windows, the one shell tool of Codex and of Gemini is PowerShell.
    powershell: process.platform === "win32",
    cwd: resolveToolPath(cwd, stringOf(input.dir_path ?? input.workdir)),
    edited: [stringOf(input.file_path ?? input.notebook_path)].filter(Boolean),
    replacements: edits.map(({ old_string, new_string, content }) => ({
      from: stringOf(old_string) || undefined,
      to: stringOf(new_string ?? content),
    })),
    scheduled: stringOf(input.prompt),
  };
}

export function attemptOfPatch(patch: string, cwd: string): Attempt {
  const changes = [...patch.matchAll(/^([-+])(.*)/gm)].map(([, sign, line]) =>
    sign === "-" ? { from: `\n${line}\n`, to: "\n" } : { from: "\0", to: line ?? "" },
  );
  const isWhole = /^\s*\*\*\* (?:Add File|Delete File|Move to):/m.test(patch);
  return { command: "", cwd, edited: patchedFiles(patch), replacements: isWhole ? undefined : changes };
}
