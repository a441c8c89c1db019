import path from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import type { Host, Moment } from "../host.ts";
import { fileMoments, promptMoments, shellMoments } from "../host-moments.ts";
import { readCommonFields, writeCommonReply } from "../host-payload.ts";
import { configDir } from "./folders.ts";
import { findGuest } from "./host-guests.ts";
import { CLAUDE_HOOKS } from "./host-hooks.ts";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "./settings.ts";

export const claudeHost: Host = {
  name: "claude",
  title: "Claude Code",
  provider: "Anthropic",
  cap: { size: 10_000, counts: "units" },
  hooks: CLAUDE_HOOKS,
  settingsFiles: [SHARED_SETTINGS, LOCAL_SETTINGS],
  localFile: LOCAL_SETTINGS,
  allowRule: (command) => `Bash(${command}:*)`,
  // The shared file counts only in the launch folder. The local one counts from anywhere in the repository.
  loadedFiles: (launchDir, checkout, env) => [
    path.join(launchDir, SHARED_SETTINGS),
    ...[launchDir, checkout?.mainTop ?? launchDir].map((dir) => path.join(dir, LOCAL_SETTINGS)),
    path.join(configDir(env), "settings.json"),
  ],
  readPayload(payload, env) {
    const facts = readCommonFields(payload);
    return {
      ...facts,
      launchDir: env.CLAUDE_PROJECT_DIR || facts.cwd,
      pid: Number(env.CLAUDE_PID) > 0 ? Number(env.CLAUDE_PID) : undefined,
      moments: momentsOf(payload, facts.cwd),
    };
  },
  writeReply: writeCommonReply,
  commandFiles: ({ name, source }, env) => [[path.join(configDir(env), "commands", `${name}.md`), source]],
  commandPrefix: "/",
  findGuest,
};

function momentsOf(payload: Fields, cwd: string): Moment[] {
  const prompt = stringOf(payload.prompt);
  if (prompt) return prompt.trimStart().startsWith("<task-notification>") ? [] : promptMoments(prompt, cwd);
  const input = fieldsOf(payload.tool_input);
  if (payload.tool_name !== "Bash") return fileMoments([stringOf(input.file_path ?? input.notebook_path)], cwd);
  if (payload.is_interrupt) return [];
  const { stdout, stderr } = fieldsOf(payload.tool_response);
  const error = stringOf(payload.error);
  const output = error ? error.replace(/^Exit code \d+/, "") : `${stringOf(stdout)}\n${stringOf(stderr)}`;
  return shellMoments({ command: stringOf(input.command), output, failed: error !== "" }, cwd);
}
