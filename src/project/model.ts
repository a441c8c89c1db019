// Which client makes the model calls.
import path from "node:path";
import type { Backend } from "../agents/model.ts";
import { BACKENDS } from "../agents/table.ts";
import { readIfThere, writeWithoutFsync } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { findProgram } from "../base/programs.ts";
import type { Project } from "./project.ts";
import { ownValue } from "./root.ts";
import { type Store, statePath } from "./state/store.ts";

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

/** Notes the program that runs this hook. It may have ended by the time that the worker, or a command, looks for it. */
export function rememberClient(store: Store, env: Env): void {
  for (const backend of BACKENDS) {
    const program = backend.findRunning?.(env);
    const file = lastSeenPath(store, backend);
    if (program && program !== readIfThere(file)) writeWithoutFsync(file, program);
  }
}
