// What `init` and `doctor` read in an agent's own settings: why it would skip our hooks, or leave them without a key.

import type { Finding } from "../base/errors.ts";
import type { Fields } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import type { Hook } from "./host.ts";

/** One of our hooks as a settings file has it. `at` is its path in the JSON: hooks, event, group, hooks, place. */
export type HookPlace = {
  hook: Hook;
  file: string;
  at: (string | number)[];
  command: string;
  entry: Fields;
  matcher: unknown;
};
/** Variables of this environment that the hooks would not get. `cure` reads on from "or". */
export type Withheld = { names: string[]; cure: string };

export type Inspector = {
  findSkipped?: (places: HookPlace[], root: string, env: Env) => Finding | undefined;
  findWithheld?: (root: string, env: Env) => Withheld[];
};
