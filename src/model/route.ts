// Which client a question goes to. A session that had a provider of its own, such as a company's gateway, goes only there.
import type { Route } from "../agents/model.ts";
import { BACKENDS, DRIVERS } from "../agents/table.ts";
import { explain } from "../base/errors.ts";
import { readJson } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { statePath, writeState } from "../project/state.ts";
import { findClient, type Model } from "./client.ts";

/** Whose session the words are from, and the provider that its transcript names. */
export type Origin = { agent?: string; provider?: string };

const FILE = "last-origin.json";

/** A question about the wiki, as compile asks, has no `origin`. It goes where the last session went. */
export function findRoute(project: Project, usual: Model, origin?: Origin): Model & Route {
  const { agent, provider } = origin ?? readJson<Origin>(statePath(project, FILE)) ?? {};
  const backend = BACKENDS.find(({ name }) => name === agent);
  const isUsual = backend === usual.backend;
  if (!backend || !provider || (!isUsual && project.config.backend !== "auto")) return usual;
  try {
    const route = DRIVERS[backend.name].findRoute?.(provider, project.env, isUsual) ?? {};
    if (!route.profile) return { ...usual, ...route };
    const program = findClient(project, backend);
    if (program) return { backend, program, ...route };
    const refusal = `The session used the provider "${provider}" of ${backend.title}, which was not found. Set ${backend.variable} to its path.`;
    return { ...usual, refusal };
  } catch (error) {
    return { ...usual, refusal: explain(error) };
  }
}

export function rememberOrigin(project: Project, { agent, provider }: Origin, { profile }: Route): void {
  const origin = profile ? { agent, provider } : {};
  const last = readJson<Origin>(statePath(project, FILE)) ?? {};
  if (last.provider !== origin.provider) writeState(project, FILE, origin);
}
