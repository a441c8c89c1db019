// Which client makes the model calls.

import path from "node:path";
import { LOCAL_SETTINGS, readSettings, type Settings } from "../agents/claude/settings.ts";
import type { Backend, Client } from "../agents/model.ts";
import { BACKENDS } from "../agents/table.ts";
import { makeFolder, readIfThere, realPath, writeWithoutFsync } from "../base/files.ts";
import { remembering } from "../base/lists.ts";
import { findProgram } from "../base/process.ts";
import { findCheckout } from "../git/checkout.ts";
import { isTracked } from "../git/work-tree.ts";
import type { Project } from "../project/project.ts";
import { ownValue } from "../project/root.ts";
import { ensureState, type Store, statePath } from "../project/state.ts";

export type Model = { backend: Backend; program: string };

/** The client and its program, or the reason why there is no model. */
export function findModel(project: Project): Model | { absent: string } {
  if (project.config.model === "none") return { absent: "CWM_MODEL is none. Unset it to use a model." };
  const chosen = BACKENDS.find(({ name }) => name === project.config.backend);
  for (const backend of chosen ? [chosen] : BACKENDS) {
    const program = findClient(project, backend);
    if (program) return { backend, program };
    // A mistake in that variable must not send excerpts to another provider.
    if (namedProgram(project, backend)) return notFound(project, backend);
  }
  return notFound(project, chosen ?? BACKENDS[0]);
}

export function findClient(project: Project, backend: Backend): string | undefined {
  const { env } = project;
  const named = namedProgram(project, backend);
  if (named) return findProgram(named, env);
  const ifProgram = (file: string | undefined): string | undefined => (file ? findProgram(file, env) : undefined);
  return (
    findProgram(backend.name, env) ??
    ifProgram(backend.findRunning?.(env)) ??
    ifProgram(readIfThere(lastSeenPath(project, backend))) ??
    backend.findOffPath?.(env)
  );
}

function namedProgram({ root, env, settings }: Project, { variable }: Backend): string | undefined {
  const named = ownValue(variable, env, settings[0]);
  return named && path.basename(named) !== named ? path.resolve(root, named) : named;
}

function notFound(project: Project, backend: Backend): { absent: string } {
  const program = namedProgram(project, backend) ?? backend.name;
  return { absent: `"${program}" was not found. Install ${backend.title}, or set ${backend.variable} to its path.` };
}

const lastSeenPath = (store: Store, { name }: Backend): string => statePath(store, `${name}-path`);

/**
 * Notes the program that runs a hook, or that `init` finds. The worker may find neither: the one may have ended, and
 * an agent that is started from a desktop has almost no PATH.
 */
export function rememberClient(store: Store, find: (backend: Backend) => string | undefined): void {
  for (const backend of BACKENDS) {
    const found = find(backend);
    // fnm's folder on PATH is a symlink that goes with its shell.
    const program = found && path.join(realPath(path.dirname(found)), path.basename(found));
    const file = lastSeenPath(store, backend);
    if (program && program !== readIfThere(file)) writeWithoutFsync(file, program);
  }
}

/** How a client is run for this project: in the state, away from the project's settings, which may not be trusted. */
export function clientFor(project: Project, program: string): Client {
  const { root, env, config } = project;
  const dir = statePath(project, "model");
  ensureState(project);
  makeFolder(dir);
  // A session in a monorepo's package also gets the local settings at the top.
  const top = findCheckout(root)?.mainTop ?? project.mainRoot;
  const above = top === project.mainRoot ? [] : [readSettings(path.join(top, LOCAL_SETTINGS))];
  const settings = [...project.settings, ...above];
  // A repository can hold a file of local settings, or a link in its place. Where git cannot say, it is not trusted.
  const isUntracked = remembering((file) => isTracked(file, env) === false);
  const isOwn = (each: Settings): boolean => each !== project.settings[0] && isUntracked(each.file);
  return { program, dir, env, root, settings, isOwn, timeoutSeconds: config.modelTimeoutSeconds };
}
