import { runHook } from "../hooks/hook.ts";
import type { Invocation } from "../hooks/invocation.ts";
import type { Call } from "./command.ts";

/** A hook talks to its agent over the process's own standard input and output. */
export function run({ args: [job = ""], flags, env }: Call<Omit<Invocation, "job">>): undefined {
  runHook({ ...flags, job }, env);
}
