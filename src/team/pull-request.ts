// The one pull request of the user's branch. On GitHub `gh` opens and updates it. Elsewhere a person does, by a link.

import { x } from "tinyexec";
import { explain, UserError } from "../base/errors.ts";
import { findProgram } from "../base/process.ts";
import { oneLine, toLf } from "../base/text.ts";
import { type Address, locateRemote } from "../git/remotes.ts";
import type { Project } from "../project/project.ts";
import type { OwnBranch } from "./branch.ts";
import { save } from "./catch-up.ts";
import { keepEdits } from "./description.ts";
import { readTeamRecord } from "./record.ts";

/** As `gh` gives it. */
type PullRequest = {
  url: string;
  state?: "OPEN" | "CLOSED" | "MERGED";
  body?: string;
  baseRefName?: string;
  commits?: { oid: string }[];
  isCrossRepository?: boolean;
  headRepositoryOwner?: { login?: string };
};
const FIELDS = "url,state,body,baseRefName,commits,isCrossRepository,headRepositoryOwner";

export type Forge = {
  branch: OwnBranch;
  /** The repository of the default branch, and the one that is pushed to. */
  into: Address;
  from: Address;
  /** Runs `gh pr`. Undefined where that cannot serve, and `trouble` then says why, unless the forge is not GitHub. */
  gh?: (args: string[], input?: string) => Promise<string>;
  trouble?: string;
  /** Those from the user's branch, newest first. */
  pulls: PullRequest[];
};

/** `url` is that of the open pull request. `trouble` says why it was not opened or updated. */
export type Opened = { url?: string; created?: boolean; trouble?: string };

const TITLE = "Update the wiki";
const TAKEN_BACK = "All that this proposed has been merged or taken back.";
const TIMEOUT_MS = 60_000;
/** With an alias from ssh's configuration, such as `github.com-work`. */
const GITHUB_COM = /^(?:ssh\.|www\.)?github(?:\.com)?(?:[-_][^.]*)?$/;

const ownerOf = ({ path }: Address): string => path.split(/[\\/]/).at(-2) ?? "";
const isFork = ({ from, into }: Forge): boolean => from.path.toLowerCase() !== into.path.toLowerCase();
const headOf = (forge: Forge): string => (isFork(forge) ? `${ownerOf(forge.from)}:` : "") + forge.branch.name;

function locate({ top }: OwnBranch, remote = ""): Address {
  const address = locateRemote(top, remote);
  return GITHUB_COM.test(address.host) ? { ...address, host: "github.com" } : address;
}

export async function openForge(branch: OwnBranch): Promise<Forge> {
  const into = locate(branch, branch.base.remote);
  const from = branch.remote === branch.base.remote ? into : locate(branch, branch.remote);
  const forge: Forge = { branch, into, from, pulls: [] };
  try {
    const gh = await findGh(forge);
    const listed = await gh?.(["list", "--head", branch.name, "--state", "all", "--limit", "20", "--json", FIELDS]);
    const pulls: PullRequest[] = JSON.parse(listed || "[]");
    return { ...forge, gh, pulls: pulls.filter((pull) => isOurs(forge, pull)) };
  } catch (error) {
    return { ...forge, trouble: explain(error) };
  }
}

/** Anyone's fork may have a branch of the same name. */
function isOurs(forge: Forge, { isCrossRepository, headRepositoryOwner }: PullRequest): boolean {
  if (!isFork(forge)) return !isCrossRepository;
  return headRepositoryOwner?.login?.toLowerCase() === ownerOf(forge.from).toLowerCase();
}

async function findGh({ branch: { top }, into }: Forge): Promise<Forge["gh"]> {
  const program = findProgram("gh", top.env);
  const mayBeGitHub = into.host === "" || /github|\.ghe\.com$/.test(into.host);
  if (!program && mayBeGitHub) throw new UserError("gh is not installed");
  if (!program) return undefined;
  const nodeOptions = { cwd: top.root, env: { ...top.env, GH_PROMPT_DISABLED: "1" }, windowsHide: true };
  const start = (args: string[], stdin = ""): ReturnType<typeof x> =>
    x(program, args, { nodeOptions, nodePath: false, timeout: TIMEOUT_MS, stdin });
  // A company's own GitHub may have any name, and is known by a login there.
  const isLoggedIn = async (): Promise<boolean> =>
    (await start(["auth", "status", "--hostname", into.host])).exitCode === 0;
  if (!mayBeGitHub && (findPage(into) || !(await isLoggedIn()))) return undefined;
  // Left to itself, gh asks a remote named upstream, whatever the default branch tracks.
  const repository = into.host ? ["--repo", `${into.host}/${into.path}`] : [];
  return async (args, input) => {
    const { exitCode, stdout, stderr } = await start(["pr", ...args, ...repository], input);
    if (exitCode !== 0) throw new UserError(`gh pr ${args[0]} failed: ${oneLine(stderr)}`);
    return stdout;
  };
}

/** After a squash, only the forge knows which commits its reviewer saw. */
export function listMergedCommits({ pulls, branch }: Forge): string[] {
  const merged = pulls.filter(({ state, baseRefName }) => state === "MERGED" && baseRefName === branch.base.name);
  return merged.flatMap(({ commits = [] }) => commits.map(({ oid }) => oid));
}

/** The address of the last pull request, if that was closed unmerged. */
export function findClosed({ pulls }: Forge): string | undefined {
  return pulls[0]?.state === "CLOSED" && !findOpen(pulls) ? pulls[0].url : undefined;
}

const findOpen = (pulls: PullRequest[]): PullRequest | undefined =>
  pulls.find(({ state = "OPEN" }) => state === "OPEN");

/** With an empty description it opens none, but takes the words out of one that is open. */
export async function updatePullRequest(project: Project, forge: Forge, description: string): Promise<Opened> {
  const { gh, branch } = forge;
  const open = findOpen(forge.pulls);
  if (!gh || !(open || description)) return { trouble: forge.trouble };
  const { described } = readTeamRecord(project);
  const earlier = open?.body !== undefined && described?.url === open.url ? described.written : [];
  const current = toLf(open?.body ?? "").trim();
  const { body, written } = keepEdits(description || TAKEN_BACK, current, earlier);
  const base = ["--base", branch.base.name];
  try {
    let url = open?.url;
    const isRetargeted = open?.baseRefName !== undefined && open.baseRefName !== branch.base.name;
    if (!url) {
      const said = await gh(["create", "--head", headOf(forge), ...base, "--title", TITLE, "--body-file", "-"], body);
      url = /https?:\/\/\S+/.exec(said)?.[0];
    } else if (body !== current || isRetargeted) {
      await gh(["edit", url, ...(isRetargeted ? base : []), "--body-file", "-"], body);
    }
    save(project, { described: { url, written } });
    return { url, created: !open };
  } catch (error) {
    return { url: open?.url, trouble: explain(error) };
  }
}

/** The rest of the address at which a person opens it, after that of the repository that was pushed to. */
type Page = (branch: string, base: string) => string;

const PAGES: [host: RegExp, page: Page][] = [
  [
    /gitlab/,
    (branch, base) =>
      `-/merge_requests/new?merge_request%5Bsource_branch%5D=${branch}&merge_request%5Btarget_branch%5D=${base}`,
  ],
  [/^bitbucket\.org$/, (branch, base) => `pull-requests/new?source=${branch}&dest=${base}`],
  [
    /^dev\.azure\.com$|\.visualstudio\.com$/,
    (branch, base) => `pullrequestcreate?sourceRef=${branch}&targetRef=${base}`,
  ],
];

const findPage = ({ host }: Address): Page | undefined => PAGES.find(([pattern]) => pattern.test(host))?.[1];

/** Where a person opens it. A forge that is not known by its name may have given the link when it took the push. */
export function linkToOpen(forge: Forge, said = ""): string | undefined {
  const { into, from, branch } = forge;
  if (/github|codeberg|gitea|forgejo/.test(into.host)) {
    const range = [branch.base.name, headOf(forge)].map((name) => encodeURI(name).replaceAll("#", "%23")).join("...");
    return `https://${into.host}/${into.path}/compare/${range}?expand=1`;
  }
  const page = findPage(from)?.(encodeURIComponent(branch.name), encodeURIComponent(branch.base.name));
  if (page) return `https://${from.host}/${from.path}/${page}`;
  return /^remote:.*?(https?:\/\/\S*(?:merge_requests|pull|compare)\S*)/m.exec(said)?.[1];
}
