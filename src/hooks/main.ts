import { runHook } from "./hook.ts";

runHook(process.argv[2], process.env, process.argv[3] === "--plugin");
