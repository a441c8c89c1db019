import { Argument, type Command } from "commander";
import { HOOK_EVENTS, runHook } from "../../hooks/hook.ts";

export function addHookCommand(program: Command): void {
  program
    .command("hook")
    .description("run one of the hooks, with Claude Code's payload on standard input")
    .addArgument(new Argument("<event>").choices(HOOK_EVENTS))
    .addHelpText("after", "\nExamples:\n  echo '{}' | cwm hook session-start")
    .action((event: string) => runHook(event, process.env));
}
