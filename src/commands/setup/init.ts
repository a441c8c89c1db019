import fs from "node:fs";
import path from "node:path";
import indexEn from "../../../templates/en/index.md?raw";
import examplesEn from "../../../templates/en/memory-examples?folder";
import indexRu from "../../../templates/ru/index.md?raw";
import examplesRu from "../../../templates/ru/memory-examples?folder";
import type { Host } from "../../agents/host.ts";
import { BACKENDS, DEFAULT_HOST, HOSTS } from "../../agents/table.ts";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { isInside, makeFolder, realPath, relativePath } from "../../base/files.ts";
import { findProgram } from "../../base/process.ts";
import { findCheckout } from "../../git/checkout.ts";
import { listRemotes } from "../../git/revisions.ts";
import { withRules, withWorkTreeStore } from "../../history/work-tree-store.ts";
import { holdForeign } from "../../learn/compile/backlog.ts";
import { findClient, rememberClient } from "../../model/client.ts";
import { clientVersion } from "../../model/payer.ts";
import { engineDir } from "../../project/command.ts";
import { readConfig } from "../../project/config.ts";
import { transact } from "../../project/journal.ts";
import { readEntries } from "../../project/logs.ts";
import { readIndex } from "../../project/pages.ts";
import { lookupIn, type Project } from "../../project/project.ts";
import { hostsInUse, namesHooks, settingsValue } from "../../project/root.ts";
import { LOG_IGNORES, WIKI_IGNORES } from "../../wiki/layout.ts";
import { AGENTS_MD, changeToBlock, hasBlock } from "./agents-md.ts";
import { installEngine } from "./engine.ts";
import { installCommands } from "./everyday-commands.ts";
import { changesToGreeting } from "./greeting.ts";
import { findInstallCommand } from "./install-command.ts";
import {
  changesToHide,
  changesToInstall,
  isJoiner,
  LAYOUT,
  planSettings,
  type Wishes,
  WRITE_TO,
} from "./settings-files.ts";
import { shellsOf } from "./shells.ts";

type InitOptions = {
  /** With none: those that are set up here, and Claude Code if it is on this machine or there is no other. */
  agents: string[];
  local: boolean;
  team: boolean;
};

export type Installed = {
  agents: string[];
  /** Someone else has set the project up. Their choices stand. */
  joined: boolean;
  /** The version of Claude Code, where it is one of them and was found. */
  clientVersion?: string;
  /** Absolute paths of what changed: outside the project, and inside it. */
  engine: string[];
  project: string[];
  /** Commands of the user's own that have one of our names. */
  keptCommands: string[];
  /** The variables that were put into the settings. */
  variables: Record<string, string>;
  choseLayout: boolean;
  /** Sections of older logs, which wait for an explicit compile. */
  held: number;
};

export const hostsNamed = (agents: string[]): Host[] => HOSTS.filter(({ name }) => agents.includes(name));

export async function init(given: Project, options: InitOptions): Promise<Installed> {
  const project = withWorkTreeStore(given);
  const agents = chooseAgents(project, options);
  const joined = isJoiner(project);
  // A joiner who has Claude Code gets it set up for themselves, though the team uses another agent.
  const isAdded = joined && options.agents.length === 0 && !namesHooks(project.settings[0].text);
  const sharesClaude = agents.includes(DEFAULT_HOST.name) && !options.local && !isAdded;
  const variables = {
    ...(joined ? {} : defaultVariables(project, sharesClaude)),
    ...neededVariables(project, options.team),
  };
  const wishes = {
    hosts: hostsNamed(agents),
    local: options.local,
    sharesClaude,
    env: variables,
    shells: shellsOf(DEFAULT_HOST, project),
    room: roomsOf(project),
  };
  const plan = (version?: string): Change[] => planProject(project, { ...wishes, version }, agents.includes(AGENTS_MD));
  // Anything that must be refused is refused before the first write.
  plan();

  const version = wishes.hosts.includes(DEFAULT_HOST) ? await clientVersion(project) : undefined;
  const engine = installEngine(project.scriptsDir, project.env);
  const commands = installCommands(wishes.hosts, project);
  const written = transact(project, () => plan(version));
  rememberClient(project, ({ name }) => findProgram(name, project.env));
  for (const name of ["concepts", "connections"]) makeFolder(path.join(project.knowledgeDir, name));
  return {
    agents,
    joined,
    clientVersion: version,
    engine: [...engine, ...commands.written],
    keptCommands: commands.kept,
    project: written.map(({ file }) => file).filter((file) => !file.startsWith(project.stateDir)),
    variables,
    choseLayout: LAYOUT in variables,
    held: holdForeign(project, readEntries(project).entries).length,
  };
}

/** What is committed must not depend on the variables of whoever ran init. */
function roomsOf(project: Project): Wishes["room"] {
  const [shared] = project.settings;
  const name = "CWM_MAX_CONTEXT_CHARS";
  const value = settingsValue(shared, name);
  const config = readConfig((wanted) => (value && wanted === name ? { value, origin: shared.file } : undefined));
  return { shared: config.maxContextChars, own: project.config.maxContextChars };
}

function chooseAgents(project: Project, { agents, local }: InitOptions): string[] {
  const { root } = project;
  if (agents.length > 0) return [...new Set(agents)];
  const present = [...hostsInUse(root).map(({ name }) => name), ...(hasBlock(root) ? [AGENTS_MD] : [])];
  // The other agents have only files that the team shares.
  if (local || present.length === 0) return [DEFAULT_HOST.name];
  return findClient(project, BACKENDS[0]) ? [...new Set([DEFAULT_HOST.name, ...present])] : present;
}

/** What the first init chooses for the team, where nobody has. */
function defaultVariables(project: Project, greets: boolean): Record<string, string> {
  const { env, settings } = project;
  const variables: Record<string, string> = {};
  if (!lookupIn(project, env)(LAYOUT) && listRemotes(project).length > 0) variables[LAYOUT] = "entry";
  const lacksCommand = greets && !settingsValue(settings[0], "CWM_INSTALL");
  const command = lacksCommand && (env.CWM_INSTALL || findInstallCommand(engineDir(), env));
  if (command) variables.CWM_INSTALL = command;
  return variables;
}

function neededVariables(project: Project, team: boolean): Record<string, string> {
  if (team && !findCheckout(project.root)) {
    throw new UserError(
      "Team mode keeps the wiki's changes on a git branch, and this is no repository. Run git init first.",
    );
  }
  const variables: Record<string, string> = team ? { [WRITE_TO]: "branch", [LAYOUT]: "entry" } : {};
  if (project.journalDir) variables.CWM_DAILY_DIR = relativePath(project.root, project.dailyDir);
  return variables;
}

function planProject(project: Project, wishes: Wishes, withBlock: boolean): Change[] {
  const { root } = project;
  if (wishes.local && withBlock)
    throw new UserError("AGENTS.md is shared, so --local cannot go with --agent agents-md.");
  const settings = planSettings(project, wishes);
  return [
    ...scaffoldChanges(project),
    ...(wishes.hosts.includes(DEFAULT_HOST) ? exampleChanges(project) : []),
    ...settings.flatMap((planned) => changesToInstall(project, planned)),
    ...(wishes.sharesClaude ? changesToGreeting(root, true) : []),
    ...changesToHide(project, settings),
    ...(withBlock ? [changeToBlock(root, relativePath(root, project.knowledgeDir))] : []),
  ];
}

// The files that a project starts with. One that exists is never overwritten.

const EXAMPLES_DIR = path.join(".claude", "memory-examples");

const INDEXES = { en: indexEn, ru: indexRu };
const EXAMPLES = { en: examplesEn, ru: examplesRu };

function create(file: string, after: string): Change[] {
  return fs.lstatSync(file, { throwIfNoEntry: false }) ? [] : [{ file, before: null, after }];
}

function scaffoldChanges(project: Project): Change[] {
  const { knowledgeDir, dailyDir } = project;
  const isOneFolder = dailyDir === knowledgeDir;
  const ignores = isOneFolder
    ? [withRules(knowledgeDir, ".gitignore", [...WIKI_IGNORES, ...LOG_IGNORES])]
    : [withRules(knowledgeDir, ".gitignore", WIKI_IGNORES), withRules(dailyDir, ".gitignore", LOG_IGNORES)];
  return [
    ...(readIndex(project) ? [] : create(path.join(knowledgeDir, "index.md"), INDEXES[project.config.language])),
    ...ignores,
    withRules(dailyDir, ".gitattributes", [isOneFolder ? "/????-??-??*.md merge=union" : "*.md merge=union"]),
  ];
}

/** Made-up notes for Claude Code's auto-memory. In git, an agent that searches the project would take them for true. */
function exampleChanges({ root, config }: Project): Change[] {
  const dir = realPath(path.join(root, EXAMPLES_DIR));
  if (!isInside(root, dir)) return [];
  const examples = EXAMPLES[config.language];
  const ignored = [".gitignore", ...Object.keys(examples)].map((name) => `/${name}\n`).join("");
  const files = { ...examples, ".gitignore": ignored };
  return Object.entries(files).flatMap(([name, text]) => create(path.join(dir, name), text));
}
