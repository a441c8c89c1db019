// Hosting hooks: which hooks an agent is given, and what their payloads say, in words that are the same for all.
import { type Fields, stringOf } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import type { Attempt } from "./attempt.ts";
import { resolveToolPath } from "./tool-path.ts";

/** A moment at which a line of the wiki may help. A file's path is absolute. `output` shows no sign of a failure. */
export type Moment =
  { kind: "prompt"; text: string } | { kind: "file"; path: string } | { kind: "error" | "output"; text: string };

/** How much context one hook may give. `units` are UTF-16 units, as `String.length` counts them. */
export type Cap = { size: number; counts: "units" | "bytes" };

/** Several parts of the start text are filled only so far, so that few articles need to be split between two. */
const FULLNESS = 6 / 7;

/** How many hooks it takes to carry a start text with this much room. */
export function partsNeeded(room: number, cap: Cap): number {
  return room <= cap.size ? 1 : Math.ceil(room / cap.size / FULLNESS);
}

/** What a payload says. */
export type HookFacts = {
  /** As the agent gave it. Empty where the payload names none. */
  session: string;
  /** Empty for the main agent. A subagent has its parent's session, and a context of its own. */
  subagent: string;
  transcript: string;
  /** The agent says that it saves no transcript of this session. */
  unsaved?: boolean;
  /** Where the agent was launched. Unlike `cwd`, it does not follow the agent's `cd`. */
  launchDir: string;
  cwd: string;
  /** Why a session starts: startup, resume, clear, compact or fork. */
  source: string;
  /** The process of the agent, where it is known. */
  pid?: number;
  /** One tool call can make several: a command may name two files, and fail. */
  moments: Moment[];
  /** Set in place of those before a tool call that may run a command or change a file. */
  attempt?: Attempt;
};

export type HookCall = HookFacts & {
  /** The host's name. */
  agent: string;
  cap: Cap;
  /** Which part of the start text this hook gives, from 1, and how many hooks give one. They run at the same time. */
  part: number;
  parts: number;
};

/** `context` goes to the model, and `message` to the user. `denial` stops a tool call, and tells the model why. */
export type HookReply = { context?: string; message?: string; denial?: string };

/** One hook in an agent's settings. */
export type Hook = {
  /** The agent's name for the event. */
  event: string;
  command: string;
  /** The piece of the command by which it is known, even after a user has edited the rest. */
  mark: string;
  matcher?: string;
  /** Further fields, in the agent's own terms. */
  options: Fields;
  /** The first version of the client that is known to have the event. Such a hook goes only into `localFile`. */
  since?: string;
  /** Which part of the start text it gives, where that has several. Only as many are installed as the room needs. */
  part?: number;
};

/** An everyday command, such as `learn`. `source` is its file for Claude Code; `prose` needs no feature of any agent. */
export type EverydayCommand = { name: string; description: string; source: string; prose: string };

/** All that a running hook needs to know of an agent. */
export type HookRunner = {
  name: string;
  cap: Cap;
  hooks: Hook[];
  readPayload: (payload: Fields, env: Env) => HookFacts;
  /** The hook's output, to be printed as JSON. `event` is the agent's own name for it. */
  writeReply: (reply: HookReply, event: string) => Fields;
  /** The settings files whose hooks run after a launch in `launchDir`. Needed where the start text has several parts. */
  loadedFiles?: (launchDir: string, checkout: { top: string; mainTop: string } | undefined, env: Env) => string[];
  /** Set for an agent that is given the start text with a prompt: what in its transcript shows that the text is gone. */
  lossSigns?: string[];
  /** A variable that it sets for the commands of its model, and not for its hooks. */
  shellVariable?: string;
  /** It names no transcript, so its sessions cannot be captured. */
  readsOnly?: boolean;
  /** Whether a payload tells of nothing that has happened. */
  ignores?: (payload: Fields) => boolean;
};

export type Host = HookRunner & {
  title: string;
  provider: string;
  /** The project's files that may hold its hooks, from the root. */
  settingsFiles: string[];
  /** The one among them that is a person's own, and is not committed. */
  localFile?: string;
  /** The hook for a teammate who has no cwm. It goes only into the shared file. */
  greeting?: Hook;
  /** Whether those files may hold comments. */
  comments?: boolean;
  /** A command in the agent's own form, as absolute paths with their texts. The main file is first. */
  commandFiles: (command: EverydayCommand, env: Env) => [string, string][];
  /** What the user types before a command's name. */
  commandPrefix: string;
  /** What the user must do before the hooks run. cwm never does it for them. */
  trustStep?: string;
};

// Hook commands are committed in users' repositories, so they hold no machine's path. A change to one costs every
// team a commit, and Codex users their trust in it.

/**
 * One command line that runs `sh` under a POSIX shell and `powerShell` under PowerShell, with the same arguments.
 * PowerShell skips from `<#` to `#>`, and sh takes what stands between the backticks for a comment. The `set` is
 * there only to hide the `<#` from sh. Where the program is missing or broken, the line says nothing and succeeds.
 */
export function inEitherShell(sh: string, powerShell: string, args: string): string {
  return `set \\'' <#';2>&- ${sh} \`#>;trap{exit}${powerShell} \` ${args};exit 0`;
}

const SH_LAUNCHER = `"\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/hooks/cwm-hook"`;
const CMD_LAUNCHER = `&"$(\${env:CLAUDE_CONFIG_DIR}-replace'^$',"$HOME/.claude")/hooks/cwm-hook.cmd"`;

/** Runs the launcher. With `args` of up to 28 characters, the command has under 200. */
export function launch(args: string): Pick<Hook, "command" | "mark"> {
  return { command: inEitherShell(SH_LAUNCHER, CMD_LAUNCHER, args), mark: ` ${args}` };
}

export function isOurCommand(command: string): boolean {
  return /hooks\/cwm-(?:session-start|session-end|pre-compact|greeting|hook\b|")/.test(command);
}

/** Earlier releases wrote commands for sh alone. They still run, and `init` replaces them. */
export const isReleasedCommand = (command: string): boolean => /^(?:sh -c ')?[fh]="\$\{CLAUDE_CONFIG_DIR/.test(command);

// The shape of payloads and output that Claude Code set, and that the other agents took over.

export function readCommonFields(payload: Fields): HookFacts {
  const cwd = resolveToolPath(stringOf(payload.cwd));
  return {
    session: stringOf(payload.session_id),
    subagent: stringOf(payload.agent_id),
    transcript: stringOf(payload.transcript_path),
    unsaved: payload.transcript_path === null,
    launchDir: cwd,
    cwd,
    source: stringOf(payload.source),
    moments: [],
  };
}

export function writeCommonReply({ context, message, denial }: HookReply, event: string): Fields {
  if (denial) {
    // Never "ask": with that, Codex runs the call.
    const decision = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: denial };
    return { systemMessage: message, hookSpecificOutput: decision };
  }
  return {
    systemMessage: message,
    hookSpecificOutput: context === undefined ? undefined : { hookEventName: event, additionalContext: context },
  };
}
