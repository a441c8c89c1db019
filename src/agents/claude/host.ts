// The hooks that Claude Code is given. hooks/hooks.json has the same for the plugin.

import path from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../base/json.ts";
import { type Attempt, attemptOf } from "../attempt.ts";
import {
  type Hook,
  type Host,
  inEitherShell,
  launch,
  type Moment,
  readCommonFields,
  writeCommonReply,
} from "../host.ts";
import { fileMoments, promptMoments, shellMoments } from "../moments.ts";
import { configDir, LOCAL_SETTINGS, SHARED_SETTINGS, userSettingsFile } from "./settings.ts";

/** Seven hooks carry 60,000 characters, with room to spare for ending each part at an article's end. */
const PARTS = [1, 2, 3, 4, 5, 6, 7];
/** On Windows without Git Bash, it has only the second. */
const SHELL_TOOLS = ["Bash", "PowerShell"];
/** `Monitor` runs a command too. With the last two, the agent writes a later prompt of its own. */
const GUARDED_TOOLS = [
  ...SHELL_TOOLS,
  "Edit",
  "MultiEdit",
  "Write",
  "NotebookEdit",
  "Monitor",
  "CronCreate",
  "ScheduleWakeup",
];
/** 2.0.30 lacks these events, and ignores a whole settings file that names one. */
const NEWER_CLIENT = "2.0.76";

/** The scripts that `init` writes into the project, for a teammate who has no cwm. */
export const GREETING_DIR = ".claude/hooks/cwm-greeting";

const GREETING: Hook = {
  event: "SessionStart",
  command: inEitherShell(
    `sh "\${CLAUDE_PROJECT_DIR:-.}/${GREETING_DIR}/greet.sh"`,
    `&"$env:CLAUDE_PROJECT_DIR/${GREETING_DIR}/greet.ps1"`,
    "",
  ),
  mark: GREETING_DIR,
  options: { timeout: 10 },
};

const CLAUDE_HOOKS: Hook[] = [
  ...PARTS.map((part) => ({ event: "SessionStart", ...launch(`start --part ${part}`), part })),
  { event: "SessionEnd", ...launch("session-end") },
  { event: "PreCompact", ...launch("pre-compact") },
  { event: "UserPromptSubmit", ...launch("moment") },
  { event: "PreToolUse", ...launch("guard"), matcher: GUARDED_TOOLS.join("|") },
  { event: "PostToolUse", ...launch("moment"), matcher: "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell" },
  { event: "PostToolUseFailure", ...launch("moment"), matcher: "Bash|PowerShell", since: NEWER_CLIENT },
  { event: "SubagentStart", ...launch("subagent-start"), since: NEWER_CLIENT },
].map((hook) => ({ ...hook, options: { timeout: 10 } }));

export const claudeHost: Host = {
  name: "claude",
  title: "Claude Code",
  provider: "Anthropic",
  cap: { size: 10_000, counts: "units" },
  hooks: CLAUDE_HOOKS,
  greeting: GREETING,
  settingsFiles: [SHARED_SETTINGS, LOCAL_SETTINGS],
  localFile: LOCAL_SETTINGS,
  // The shared file counts only in the launch folder. The local one counts from anywhere in the repository.
  loadedFiles: (launchDir, checkout, env) => [
    path.join(launchDir, SHARED_SETTINGS),
    ...[launchDir, checkout?.mainTop ?? launchDir].map((dir) => path.join(dir, LOCAL_SETTINGS)),
    userSettingsFile(env),
  ],
  readPayload(payload, env) {
    const facts = readCommonFields(payload);
    return {
      ...facts,
      launchDir: env.CLAUDE_PROJECT_DIR || facts.cwd,
      pid: Number(env.CLAUDE_PID) > 0 ? Number(env.CLAUDE_PID) : undefined,
      ...(payload.hook_event_name === "PreToolUse"
        ? { attempt: readAttempt(payload, facts.cwd) }
        : { moments: momentsOf(payload, facts.cwd) }),
    };
  },
  writeReply: writeCommonReply,
  commandFiles: ({ name, source }, env) => [[path.join(configDir(env), "commands", `${name}.md`), source]],
  commandPrefix: "/",
};

function readAttempt({ tool_name: tool, tool_input: input }: Fields, cwd: string): Attempt | undefined {
  if (!GUARDED_TOOLS.includes(stringOf(tool))) return undefined;
  return { ...attemptOf(fieldsOf(input), cwd), powershell: tool === "PowerShell" };
}

function momentsOf(payload: Fields, cwd: string): Moment[] {
  const prompt = stringOf(payload.prompt);
  if (prompt) return prompt.trimStart().startsWith("<task-notification>") ? [] : promptMoments(prompt, cwd);
  const input = fieldsOf(payload.tool_input);
  if (!SHELL_TOOLS.includes(stringOf(payload.tool_name)))
    return fileMoments([stringOf(input.file_path ?? input.notebook_path)], cwd);
  if (payload.is_interrupt) return [];
  const { stdout, stderr } = fieldsOf(payload.tool_response);
  const error = stringOf(payload.error);
  const output = error ? error.replace(/^Exit code \d+/, "") : `${stringOf(stdout)}\n${stringOf(stderr)}`;
  const powershell = payload.tool_name === "PowerShell";
  return shellMoments({ command: stringOf(input.command), powershell, output, failed: error !== "" }, cwd);
}
