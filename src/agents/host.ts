// Hosting hooks: which hooks an agent is given, and what their payloads say, in words that are the same for all.
import { type Fields, stringOf } from "../base/fields.ts";
import type { Env } from "../base/process.ts";

/** A moment at which a line of the wiki may help. A file's path is absolute. */
export type Moment =
  { kind: "prompt"; text: string } | { kind: "file"; path: string } | { kind: "error"; text: string };

/** How much context one hook may give. `units` are UTF-16 units, as `String.length` counts them. */
export type Cap = { size: number; counts: "units" | "bytes" };

/** What a payload says. */
export type HookFacts = {
  /** As the agent gave it. Empty where the payload names none. */
  session: string;
  /** Empty for the main agent. A subagent has its parent's session, and a context of its own. */
  subagent: string;
  transcript: string;
  /** Where the agent was launched. Unlike `cwd`, it does not follow the agent's `cd`. */
  launchDir: string;
  cwd: string;
  /** Why a session starts: startup, resume, clear, compact or fork. */
  source: string;
  /** The process of the agent, where it is known. */
  pid?: number;
  /** One tool call can make several: a command may name two files, and fail. */
  moments: Moment[];
};

export type HookCall = HookFacts & {
  /** The host's name. */
  agent: string;
  cap: Cap;
  /** Which part of the start text this hook gives, from 1, and how many hooks give one. They run at the same time. */
  part: number;
  parts: number;
};

/** `context` goes to the model, and `message` to the user. */
export type HookReply = { context?: string; message?: string };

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
  /** It names no transcript, so its sessions cannot be captured. */
  readsOnly?: boolean;
};

export type Host = HookRunner & {
  title: string;
  provider: string;
  /** The project's files that may hold its hooks, from the root. */
  settingsFiles: string[];
  /** The one among them that is a person's own, and is not committed. */
  localFile?: string;
  /** Whether those files may hold comments. */
  comments?: boolean;
  /** The rule that lets the agent run a command, with any arguments, without asking. It goes into `localFile`. */
  allowRule?: (command: string) => string;
  /** A command in the agent's own form, as absolute paths with their texts. The main file is first. */
  commandFiles: (command: EverydayCommand, env: Env) => [string, string][];
  /** What the user types before a command's name. */
  commandPrefix: string;
  /** What the user must do before the hooks run. cwm never does it for them. */
  trustStep?: string;
  /** Whether the agent has a record of trusting the hook that stands at this place of this file. */
  trusts?: (hook: { file: string; event: string; group: number; index: number }, env: Env) => boolean;
  /** Another agent that runs this one's hooks, if the payload is one of theirs. */
  findGuest?: (payload: Fields) => HookRunner | undefined;
};

// Hook commands are committed in users' repositories, and Claude Code runs a command once only if its text is the
// same in every settings file. So they hold no machine's path, and must never change.

/** The start of each launcher's path, for a shell. */
export const LAUNCHERS = `\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/hooks/cwm-`;

export const ifInstalled = (launcher: string): string => `f="${LAUNCHERS}${launcher}"; [ -x "$f" ] && "$f"`;

/** Runs the general launcher. Where cwm is missing, too old to have that launcher, or broken, it does nothing. */
export function launch(args: string): Pick<Hook, "command" | "mark"> {
  return { command: `${ifInstalled("hook")} ${args}; exit 0`, mark: ` ${args}` };
}

export function isOurCommand(command: string): boolean {
  return /hooks\/cwm-(?:session-start|session-end|pre-compact|hook\b|")/.test(command);
}

// The shape of payloads and output that Claude Code set, and that the other agents took over.

export function readCommonFields(payload: Fields): HookFacts {
  const cwd = stringOf(payload.cwd) || process.cwd();
  return {
    session: stringOf(payload.session_id),
    subagent: stringOf(payload.agent_id),
    transcript: stringOf(payload.transcript_path),
    launchDir: cwd,
    cwd,
    source: stringOf(payload.source),
    moments: [],
  };
}

export function writeCommonReply({ context, message }: HookReply, event: string): Fields {
  return {
    systemMessage: message,
    hookSpecificOutput: context === undefined ? undefined : { hookEventName: event, additionalContext: context },
  };
}
