// What `init` finds out for the user once the project is set up. It calls no model.

import path from "node:path";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { isUncommitted } from "../../git/work-tree.ts";
import { readCursor } from "../../learn/capture/cursors.ts";
import { findPayer } from "../../model/payer.ts";
import { lookupIn, type Project } from "../../project/project.ts";
import { findImportable } from "../import/importable.ts";
import { findPastSessions } from "../import/sessions.ts";
import { AGENTS_MD } from "./agents-md.ts";
import { hostsInUse } from "./hosts-in-use.ts";
import { hostsNamed, type Installed } from "./init.ts";
import { EXAMPLES_DIR } from "./scaffold.ts";
import { knows } from "./settings/plan.ts";

export type ProjectSurvey = {
  /** Past sessions that could be imported. */
  importable: number;
  /** The commits that an import of the history would take, and the documents, from the root, that are worth one. */
  commits: number;
  documents: string[];
  /** What the user should know before the first session: who pays, and where their words go. */
  notices: string[];
  /** The shared files that git does not have yet, from the root. */
  toCommit: string[];
};

/** `journalDir` is someone's journal, which stood where the logs would have gone. */
export async function surveyProject(
  project: Project,
  installed: Installed,
  journalDir?: string,
): Promise<ProjectSurvey> {
  return {
    importable: findPastSessions(project, []).filter(({ id }) => !readCursor(project, id)).length,
    ...findImportable(project),
    notices: [...(await modelNotices(project)), ...setupNotices(project, installed, journalDir)],
    toCommit: filesToCommit(project, installed),
  };
}

/** Who pays, and whose sessions go to another provider than the one that held them. */
async function modelNotices(project: Project): Promise<string[]> {
  const { agent, sentence } = await findPayer(project);
  const [model] = hostsNamed(agent ? [agent] : []);
  if (!model) return [sentence];
  const crossing = hostsInUse(project.root).filter(({ provider }) => provider !== model.provider);
  if (crossing.length === 0) return [sentence];
  const titles = crossing.map(({ title, provider }) => `${title} (${provider})`).join(" and ");
  return [
    sentence,
    `What you say in ${titles} will be sent to ${model.provider}'s model too, because ${model.title} makes those calls. CWM_BACKEND chooses which agent makes them, and CWM_MODEL=none sends nothing.`,
  ];
}

function setupNotices(
  project: Project,
  { agents, variables, clientVersion }: Installed,
  journalDir?: string,
): string[] {
  const shown = (dir: string): string => `${relativePath(project.root, dir)}/`;
  const notices: string[] = [];
  if (journalDir) {
    notices.push(
      `${shown(journalDir)} looks like someone's own journal, so cwm leaves it alone and keeps its logs in ${shown(project.dailyDir)}. To use it all the same, set CWM_DAILY_DIR to it.`,
    );
  }
  for (const { title, hooks } of hostsNamed(agents)) {
    const left = hooks.find((hook) => !knows(clientVersion, hook));
    if (left)
      notices.push(
        `Subagents and failed commands get no lines from the wiki until init finds ${title} ${left.since} or later.`,
      );
  }
  for (const [name, value] of Object.entries(variables)) {
    const inForce = lookupIn(project, project.env)(name);
    if (inForce && inForce.value !== value)
      notices.push(`${name}=${inForce.value} in ${inForce.origin} wins over that. Remove it there.`);
  }
  return notices;
}

function filesToCommit(project: Project, { agents }: Installed): string[] {
  const { root, knowledgeDir, dailyDir } = project;
  const folders = [knowledgeDir, dailyDir].filter((dir) => isInside(root, dir)).map((dir) => path.relative(root, dir));
  const settings = hostsNamed(agents).flatMap(({ settingsFiles }) => settingsFiles);
  const names = [
    ...folders,
    SHARED_SETTINGS,
    ...settings,
    EXAMPLES_DIR,
    ...(agents.includes(AGENTS_MD) ? ["AGENTS.md"] : []),
  ];
  return [...new Set(names)]
    .filter((name) => name !== LOCAL_SETTINGS && isUncommitted(project, name))
    .map((name) => relativePath(".", name));
}
