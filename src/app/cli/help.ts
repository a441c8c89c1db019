import type { Command } from "commander";

const GROUPS = {
  "Every day:": ["search", "note", "log", "status", "share"],
  "Look things up:": ["why", "query", "recall", "view", "memory"],
  "Learn:": ["import", "flush", "compile", "done"],
  "Have the last word:": ["review", "undo", "forget"],
  "Keep it true and tidy:": ["lint", "verify", "mv"],
  "Set up:": ["init", "doctor", "uninstall", "hook"],
};

/** Lists the commands in `--help` by job, in the order above. */
export function groupByJob(program: Command): void {
  const order = Object.values(GROUPS).flat();
  for (const [heading, names] of Object.entries(GROUPS)) {
    for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(heading);
  }
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));
  program.commandsGroup("Set up:").helpCommand(true);
}
