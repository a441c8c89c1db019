// These texts are committed in users' repositories, and the client runs a command once only if its text is the
// same in every settings file. So they hold no machine's path, and must never change.
const launch = (name: string): string =>
  `f="\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/hooks/cwm-${name}"; [ -x "$f" ] && "$f"`;
const PRINT_INDEX = `{ cd "\${CLAUDE_PROJECT_DIR:-.}" && i="\${CWM_KNOWLEDGE_DIR:-knowledge}/index.md" && [ ! -L "$i" ] && head -c 9900 "$i"; } 2>/dev/null`;

export const HOOKS = [
  { event: "SessionStart", name: "session-start", command: `${launch("session-start")} || ${PRINT_INDEX}; exit 0` },
  { event: "SessionEnd", name: "session-end", command: `${launch("session-end")}; exit 0` },
  { event: "PreCompact", name: "pre-compact", command: `${launch("pre-compact")}; exit 0` },
] as const;

export const HOOK_TIMEOUT_SECONDS = 10;
