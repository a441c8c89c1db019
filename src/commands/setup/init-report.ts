// What `init` tells the user: what it did, what they should know, and where to start. It calls no model.
import path from "node:path";
import { GREETING_DIR } from "../../agents/claude/host.ts";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import { describeFinding } from "../../base/errors.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { isIgnored } from "../../git/ignored.ts";
import { isUncommitted } from "../../git/work-tree.ts";
import { readCursor } from "../../learn/capture/cursors.ts";
import { listTranscripts } from "../../learn/capture/past-sessions.ts";
import { examineClient } from "../../model/payer.ts";
import { commandFor, powerShellQuote, shellQuote } from "../../project/command.ts";
import { lookupIn, type Project } from "../../project/project.ts";
import { hostsInUse } from "../../project/root.ts";
import { findImportable } from "../import/documents.ts";
import { type Line, styled } from "../output.ts";
import { countLatestRepeats } from "../repeats.ts";
import { AGENTS_MD } from "./agents-md.ts";
import { listCommands } from "./everyday-commands.ts";
import { hostsNamed, type Installed } from "./init.ts";
import { knows, LAYOUT, WRITE_TO } from "./settings-files.ts";

type ProjectSurvey = {
  /** Past sessions that could be imported. */
  importable: number;
  /** The failures that came back in the latest of the past sessions. */
  repeats: number;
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
  const sessions = listTranscripts(project, []);
  return {
    importable: sessions.filter(({ id }) => !readCursor(project, id)).length,
    repeats: countLatestRepeats(project, sessions),
    ...findImportable(project),
    notices: [...(await modelNotices(project)), ...setupNotices(project, installed, journalDir)],
    toCommit: filesToCommit(project, installed),
  };
}

/** Who pays, and whose sessions go to another provider than the one that held them. */
async function modelNotices(project: Project): Promise<string[]> {
  const { agent, client, payer } = await examineClient(project);
  const sentence = describeFinding(payer ?? client);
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
  { agents, variables, clientVersion, project: written }: Installed,
  journalDir?: string,
): string[] {
  const shown = (dir: string): string => `${relativePath(project.root, dir)}/`;
  const notices: string[] = [];
  if (journalDir) {
    notices.push(
      `${shown(journalDir)} looks like someone's own journal, so cwm leaves it alone and keeps its logs in ${shown(project.dailyDir)}. To use it all the same, set CWM_DAILY_DIR to it.`,
    );
  }
  const greeting = path.join(project.root, GREETING_DIR, "greet.sh");
  if (written.includes(greeting) && isIgnored(greeting, project.env)) {
    notices.push(`Git ignores ${GREETING_DIR}, which gives the wiki to teammates without cwm. Add it with git add -f.`);
  }
  if (hostsNamed(agents).length > 0 && project.config.model !== "none" && project.config.captureFailures) {
    notices.push(
      "cwm also learns from failed commands. When one comes back or is talked about, the model is sent the command, the line of its output that names the cause, and the commands up to the fix, all redacted. No other tool output is sent. CWM_CAPTURE_FAILURES=0 turns that off.",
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

/** None where init has changed nothing that the team shares. */
function filesToCommit(project: Project, { agents, project: written }: Installed): string[] {
  const { root, knowledgeDir, dailyDir } = project;
  const folders = [knowledgeDir, dailyDir].filter((dir) => isInside(root, dir)).map((dir) => path.relative(root, dir));
  const settings = hostsNamed(agents).flatMap(({ settingsFiles }) => settingsFiles);
  const names = [
    ...folders,
    SHARED_SETTINGS,
    ...settings,
    GREETING_DIR,
    ...(agents.includes(AGENTS_MD) ? ["AGENTS.md"] : []),
  ];
  const uncommitted = [...new Set(names)].filter((name) => name !== LOCAL_SETTINGS && isUncommitted(project, name));
  const wroteSome = uncommitted.some((name) => written.some((file) => isInside(path.join(root, name), file)));
  return wroteSome ? uncommitted.map((name) => relativePath(".", name)) : [];
}

const REASONS: Record<string, string> = {
  [WRITE_TO]: "what cwm learns goes to a branch of yours, never into the work tree, and cwm share proposes it",
  [LAYOUT]: "one file for each entry merges cleanly with a teammate's",
  CWM_INSTALL: "a teammate without cwm is told to run that",
  CWM_DAILY_DIR: "the logs go there",
};

export function describeInit(project: Project, report: Installed & ProjectSurvey, cwd: string): Line[] {
  const titles = report.agents.map((name) => hostsNamed([name])[0]?.title ?? "AGENTS.md");
  return [
    [styled("bold", `cwm is set up in ${project.root}, for ${titles.join(", ")}`)],
    ...describeWrites(project, report).map((line) => `  ${line}`),
    ...report.notices.flatMap((notice) => ["", notice]),
    "",
    ...describePath(project),
    "",
    [styled("bold", "Next")],
    ...nextSteps(project, report).map((step, index) => `  ${index + 1}. ${step}`),
    "",
    [styled("bold", "Found")],
    ...[...describeRepeats(report), ...describeFound(project, report, cwd)].map((line) => `  ${line}`),
  ];
}

function describePath(project: Project): string[] {
  if (process.platform !== "win32") {
    return [
      `To call cwm from a terminal, run ${commandFor(project)}, or add this to your shell's profile:`,
      `  export PATH=${shellQuote(project.scriptsDir)}:"$PATH"`,
    ];
  }
  const added = powerShellQuote(`;${project.scriptsDir}`);
  return [
    "To call cwm from PowerShell, cmd and Git Bash, run this once in PowerShell, and open a new terminal:",
    `  [Environment]::SetEnvironmentVariable('Path', [Environment]::GetEnvironmentVariable('Path', 'User') + ${added}, 'User')`,
  ];
}

function describeWrites(project: Project, installed: Installed): string[] {
  const commands = hostsNamed(installed.agents).map((host) => {
    const names = listCommands(project.env, host).map(({ name }) => host.commandPrefix + name);
    return `${host.title} has the commands ${names.join(", ")}`;
  });
  const wrote = installed.project.map((file) => `wrote ${relativePath(project.root, file)}`);
  return [
    ...(installed.engine.length > 0
      ? [`installed the engine (${project.scriptsDir}) and its launchers`, ...commands]
      : ["the engine is up to date"]),
    ...installed.keptCommands.map(
      (file) => `left your own ${file} as it is; to get ours, rename it and run init again`,
    ),
    ...(wrote.length > 0 ? wrote : ["the project needed no change"]),
    ...Object.entries(installed.variables).map(([name, value]) => `set ${name}=${value}: ${REASONS[name]}`),
  ];
}

function nextSteps(project: Project, report: Installed & ProjectSurvey): string[] {
  const { agents, joined, toCommit, held } = report;
  const index = path.join(project.knowledgeDir, "index.md");
  const shownIndex = relativePath(project.root, index);
  const hosts = hostsNamed(agents);
  const steps = [
    ...hosts.map(({ trustStep }) => trustStep),
    joined
      ? `You have joined a wiki that your team keeps. Each session is given it; to read it yourself, start at ${shownIndex}.`
      : report.project.includes(index) && `Write what the code cannot tell in ${shownIndex}.`,
    toCommit.length > 0 && `Commit what the team shares: git add ${toCommit.map(shellQuote).join(" ")}`,
    hosts.length > 0 &&
      'Work as usual. What a session learns is logged when it ends, unless you type "cwm: off the record" in it.',
    held > 0 &&
      `Older logs hold ${count(held, "section")}, which wait for you: cwm compile works them in, and cwm compile --mark-done leaves them be.`,
  ];
  return steps.filter((step) => typeof step === "string");
}

function describeRepeats({ repeats }: ProjectSurvey): string[] {
  if (repeats === 0) return [];
  return [
    `${count(repeats, "failure")} came back in your latest sessions. To see what mended each, with no model call:`,
    "  cwm repeats",
  ];
}

const MAX_NAMED_DOCUMENTS = 5;

function describeFound(project: Project, { importable, commits, documents }: ProjectSurvey, cwd: string): string[] {
  const isThere = isInside(project.root, cwd);
  const named = documents
    .slice(0, MAX_NAMED_DOCUMENTS)
    .map((name) => shellQuote(relativePath(isThere ? cwd : project.root, `${project.root}/${name}`)));
  const sources = [
    { size: importable, what: count(importable, "past session"), command: "cwm import" },
    { size: commits, what: `${count(commits, "commit")} with a reason in the message`, command: "cwm import --git" },
    {
      size: documents.length,
      what: count(documents.length, "document"),
      command: `cwm import ${named.join(" ")}`,
    },
  ].filter(({ size }) => size > 0);
  if (sources.length === 0) return ["There are no past sessions, reasons in the history or documents to start from."];
  return [
    `${sources.map(({ what }) => what).join(", ")} could be imported.`,
    `To start from that, run ${sources.length > 1 ? "any of these" : "this"}${isThere ? "" : " in the project"}. With --dry-run it only says what it would cost.`,
    ...sources.map(({ command }) => `  ${command}`),
  ];
}
