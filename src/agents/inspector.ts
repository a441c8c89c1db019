// What `init` and `doctor` read in an agent's own settings: why it would skip our hooks, or leave them without a key.
import type { Env } from "../base/process.ts";
import type { Hook } from "./host.ts";

/** Where one of our hooks stands in a settings file. */
export type HookPlace = { hook: Hook; file: string; group: number; index: number };
export type Skipped = { status: "warning" | "fault"; message: string; cure: string };
/** Variables of this environment that the hooks would not get. `cure` reads on from "or". */
export type Withheld = { names: string[]; cure: string };

export type Inspector = {
  findSkipped?: (places: HookPlace[], root: string, env: Env) => Skipped | undefined;
  findWithheld?: (root: string, env: Env) => Withheld[];
};
