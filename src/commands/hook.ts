import { Argument, type Command, Option } from "commander";
import { HOSTS } from "../agents/table.ts";
import { HOOK_JOBS, type Invocation } from "../hooks/invocation.ts";

export function addHookCommand(program: Command): void {
  program
    .command("hook")
    .description("run one of the hooks, with the agent's payload on standard input")
    .addArgument(new Argument("<event>").choices(HOOK_JOBS))
    .addOption(new Option("--agent <name>", "whose payload it is").choices(HOSTS.map(({ name }) => name)))
    .option("--part <n>", "with start-part: which part of the start text")
    .addHelpText("after", "\nExamples:\n  echo '{}' | cwm hook session-start")
    .action(async (job: string, options: Omit<Invocation, "job">) => {
      const { runHook } = await import("../hooks/hook.ts");
      runHook({ ...options, job }, process.env);
    });
}
