// Hook commands are committed in users' repositories, and Claude Code runs a command once only if its text is the
// same in every settings file. So they hold no machine's path, and must never change.
import type { Hook } from "./host.ts";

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
