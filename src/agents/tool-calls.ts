// What an agent did, as against what it said: its shell commands and its edits, in the same words for every agent.

/** Tools that only read, and those of the web and of MCP servers, are no part of it. */
export type ToolCall = {
  /** The same in every reading, and in a fork's copy. */
  id: string;
  /** In epoch milliseconds, and NaN where the transcript gives none. */
  at: number;
  /** The folder that a relative path starts from; empty where it is not known. */
  cwd: string;
  /** Empty for an edit tool. */
  command: string;
  /** What the command printed. It is untrusted, and not redacted. */
  output: string;
  /** The paths that an edit tool was given. */
  edited: string[];
  /**
   * As the agent reported it: a pipe can hide a failure in an `ok`. The person rejected or interrupted a `refused` call.
   * An `unknown` one was stopped by the client, or went on in the background.
   */
  outcome: "ok" | "failed" | "refused" | "unknown";
};

/** A call whose result is still to come. */
export function startCall(call: Pick<ToolCall, "id" | "at" | "cwd"> & Partial<ToolCall>): ToolCall {
  return { command: "", output: "", edited: [], outcome: "unknown", ...call };
}

/** The paths that a patch changes, in the agents' own form or as a unified diff. */
export function patchedFiles(patch: string): string[] {
  const named =
    /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)|^--- (?:a\/)?([^\t\n]+).*\n\+\+\+ (?:b\/)?([^\t\n]+)/gm;
  const names = [...patch.matchAll(named)].flatMap(([, ...each]) => each.filter(Boolean).map((name) => name.trim()));
  return names.filter((name) => name !== "/dev/null");
}
