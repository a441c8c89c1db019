import { runHook } from "./hook.ts";

runHook(process.argv[2], process.env, process.argv[3] === "--plugin");
// All was written synchronously, and Node's orderly shutdown takes a millisecond.
process.exit(0);
