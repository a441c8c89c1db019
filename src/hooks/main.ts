import { ownEnvironment } from "../agents/gemini/environment.ts";
import { runHook } from "./hook.ts";

const [job = "", ...flags] = process.argv.slice(2);
const flag = (name: string): string | undefined => flags.find((_, index) => flags[index - 1] === name);
const env = ownEnvironment(process.env, ".");

runHook({ job, agent: flag("--agent"), part: flag("--part"), plugin: flags.includes("--plugin") }, env);
// All was written synchronously, and Node's orderly shutdown takes a millisecond.
process.exit(0);
