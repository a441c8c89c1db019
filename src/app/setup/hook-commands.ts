import { CLAUDE_HOOKS, FIRST_HOOKS } from "../../agents/claude/host-hooks.ts";
import type { Hook } from "../../agents/host.ts";

const named = (name: string) => ({ ...(CLAUDE_HOOKS.find(({ mark }) => mark.endsWith(name)) as Hook), name });

export const HOOKS = [named(FIRST_HOOKS[0]), named(FIRST_HOOKS[1]), named(FIRST_HOOKS[2])] as const;
