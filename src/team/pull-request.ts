// The one pull request of the user's branch: its description, and opening it with `gh`.

import path from "node:path";
import { x } from "tinyexec";
import type { Change } from "../base/changes.ts";
import { explain, UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { findProgram } from "../base/process.ts";
import { count, oneLine, takeFitting, toLf } from "../base/text.ts";
import { addressOfRemote } from "../git/remotes.ts";
import { listWrittenEntries } from "../history/operations.ts";
import { type BlockEdit, blockEdits, newlyCited } from "../history/rebase.ts";
import type { Project } from "../project/project.ts";
import { parseArticle } from "../wiki/article.ts";
import type { Block } from "../wiki/blocks.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { describePage } from "../wiki/frontmatter.ts";
import { isDated } from "../wiki/layout.ts";
import { parseLog, uncompiled } from "../wiki/log.ts";
import { renderLabels } from "../wiki/sources.ts";
import type { OwnBranch } from "./branch.ts";

/** `url` is that of the pull request. `trouble` says why none was opened or updated. */
export type Opened = { url?: string; created?: boolean; trouble?: string };

const TITLE = "Update the wiki";

const MAX_BODY_CHARS = 60_000;
const TIMEOUT_MS = 60_000;

/** Words stay words on the forge: they mention nobody, close no issue and open no HTML. */
function inert(text: string): string {
  const disarm = (words: string): string => words.replaceAll("<", "&lt;").replace(/!(?=\[)|[@#](?=\w)/g, "$&\u200b");
  return oneLine(text).replace(/(`[^`]*`)|[^`]+/g, (part, code) => (code ? part : disarm(part)));
}

/** Each new line with the words of the session that it rests on, as far as this machine has them. */
export function describeChanges(project: Project, changes: Change[]): string {
  const logs = changes.filter(({ file }) => isDated(path.basename(file)));
  const entries = logs.flatMap(({ file, after }) => parseLog(file, toLf(after ?? "")));
  const copies = listWrittenEntries(project);
  const quotesFor = (edit: BlockEdit, block: Block): string[] =>
    newlyCited(edit).flatMap((id) => {
      const entry = entries.find((each) => each.id === id);
      const numbers = entry?.written?.find(({ print }) => print === fingerprint(block.words))?.notes;
      const notes = (entry?.notes ?? []).filter(({ number }) => numbers?.includes(number) ?? true);
      const copy = copies.find((each) => each.id === id);
      return notes.map(({ number, text }) => `  > ${inert(copy?.notes[number - 1]?.quote ?? text)}`);
    });
  const describeEdit = (edit: BlockEdit): string[] => {
    const [[old], [block]] = [parseArticle(edit.old ?? "").blocks, parseArticle(edit.text ?? "").blocks];
    if (!block) return [`- Removed: ${inert(old?.words ?? "")}`];
    const was = old && old.words !== block.words ? [`  Was: ${inert(old.words)}`] : [];
    return [`- ${inert(`${block.words} ${renderLabels(block.labels)}`)}`, ...was, ...quotesFor(edit, block)];
  };
  const articles = changes
    .filter((change) => !logs.includes(change))
    .flatMap(({ file, before, after }) => [
      `### ${inert(relativePath(project.root, file))}`,
      ...describeHead(before, after),
      ...blockEdits([{ file, before, after }]).flatMap(describeEdit),
      "",
    ]);
  const waiting = uncompiled(entries).flatMap(({ notes }) => notes.map(({ text }) => `- ${inert(text)}`));
  const lines = [
    "What cwm learnt in my sessions. Edit or delete any line here: it will not come back.",
    "",
    ...articles,
    ...(waiting.length > 0 ? ["### Notes that are not compiled yet", ...waiting, ""] : []),
    ...(logs.length > 0 ? [`It also adds to, or changes, ${count(logs.length, "log")}.`] : []),
  ];
  const shown = takeFitting(lines, MAX_BODY_CHARS);
  return [...shown, ...(shown.length < lines.length ? ["", "The rest is in the diff."] : [])].join("\n").trimEnd();
}

/** A title and summary are the model's words too. */
function describeHead(before: string | null, after: string | null): string[] {
  const [old, now] = [before, after].map(
    (text) =>
      text &&
      Object.values(describePage({ path: "", text }))
        .filter(Boolean)
        .join(": "),
  );
  return now && now !== old ? [`Title and summary: ${inert(now)}`, ""] : [];
}

export async function openPullRequest({ top, name, base }: OwnBranch, body: string): Promise<Opened> {
  const program = findProgram("gh", top.env);
  if (!program) return { trouble: "gh is not installed" };
  const nodeOptions = { cwd: top.root, env: { ...top.env, GH_PROMPT_DISABLED: "1" }, windowsHide: true };
  const gh = async (args: string[], stdin = ""): Promise<string> => {
    const { exitCode, stdout, stderr } = await x(program, ["pr", ...args], {
      nodeOptions,
      nodePath: false,
      timeout: TIMEOUT_MS,
      stdin,
    });
    if (exitCode !== 0) throw new UserError(`gh pr ${args[0]} failed: ${oneLine(stderr)}`);
    return stdout;
  };
  const urlIn = (output: string): string | undefined => /https?:\/\/[^\s"]+/.exec(output)?.[0];
  try {
    const url = urlIn(await gh(["list", "--head", name, "--state", "open", "--json", "number,url"]));
    if (url) {
      await gh(["edit", url, "--body-file", "-"], body);
      return { url, created: false };
    }
    const created = await gh(
      ["create", "--head", name, "--base", base.name, "--title", TITLE, "--body-file", "-"],
      body,
    );
    return { url: urlIn(created), created: true };
  } catch (error) {
    return { trouble: explain(error) };
  }
}

/** The page on which a person opens it, for a remote on GitHub or GitLab. */
export function compareUrl({ top, name, base }: OwnBranch): string | undefined {
  const address = addressOfRemote(top, base.remote ?? "");
  const [, host, repository] = /(?:@|\/\/)(github\.com|gitlab\.com)[:/](.+?)(?:\.git)?\/?$/.exec(address) ?? [];
  if (!host) return undefined;
  if (host === "github.com") return encodeURI(`https://${host}/${repository}/compare/${base.name}...${name}?expand=1`);
  return `https://${host}/${repository}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${encodeURIComponent(name)}`;
}
