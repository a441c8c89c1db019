// The real `gh`, against a mock of GitHub's API on a Unix socket. The mock keeps the pull requests of one repository.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { findProgram } from "../../src/base/process.ts";
import { disguise } from "./team.ts";
import { scratchDir, writeFiles } from "./world.ts";

export const GH = process.env.TEST_GH ?? findProgram("gh", process.env);
/** `gh` treats this name as it does github.com, and it leads nowhere. */
export const HOST = "github.localhost";

/** `remote` gets the address of `team/shop`. Operations whose names are put into `failing` fail. */
export async function useGitHub(world, remote = "origin") {
  const github = { pulls: [], failing: [], asked: [] };
  const server = http.createServer(async (request, response) => {
    const { query, variables = {} } = await json(request);
    const [, name] = /\b(?:query|mutation) (\w+)/.exec(query) ?? [];
    github.asked.push({ name, ...variables });
    const data = github.failing.includes(name) ? undefined : answer(github, name, variables);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(data ? { data } : { errors: [{ message: `${name} is out of order` }] }));
  });
  const dir = scratchDir();
  const socket = path.join(dir, "api");
  await new Promise((resolve) => server.listen(socket, resolve));
  onTestFinished(() => void server.close());
  writeFiles(dir, { "config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n` });
  fs.symlinkSync(GH, path.join(world.env.PATH, "gh"));
  Object.assign(world.env, { GH_CONFIG_DIR: dir, GH_TOKEN: "made-up", GH_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" });
  disguise(world, remote, `https://${HOST}/team/shop.git`);
  return Object.assign(github, { open: (fields) => open(github, fields) });
}

function open({ pulls }, { headRefName: head, baseRefName = "main", body = "" }) {
  const [headRefName, login = "team"] = head.split(":").reverse();
  const number = pulls.length + 1;
  const place = { id: `PR${number}`, number, url: `https://${HOST}/team/shop/pull/${number}` };
  const origin = { headRefName, headRepositoryOwner: { login }, isCrossRepository: login !== "team" };
  pulls.push({ ...place, ...origin, baseRefName, body, state: "OPEN", commits: { nodes: [] } });
  return pulls.at(-1);
}

function answer(github, name, { input, headBranch, headRefName, state, states, pr_number, owner, name: repository }) {
  const wanted = (pull) =>
    pull.headRefName === (headBranch ?? headRefName) && (state ?? states ?? [pull.state]).includes(pull.state);
  const nodes = github.pulls.filter(wanted).reverse();
  const answers = {
    RepositoryInfo: () => ({
      repository: { id: "R", name: repository, owner: { login: owner }, defaultBranchRef: { name: "main" } },
    }),
    PullRequestList: () => ({ repository: { pullRequests: { nodes, totalCount: nodes.length } } }),
    PullRequestForBranch: () => ({ repository: { pullRequests: { nodes }, defaultBranchRef: { name: "main" } } }),
    PullRequestByNumber: () => ({ repository: { pullRequest: github.pulls[pr_number - 1] } }),
    PullRequestProjectItems: () => ({ repository: { pullRequest: { projectItems: { nodes: [] } } } }),
    PullRequestCreate: () => ({ createPullRequest: { pullRequest: open(github, input) } }),
    PullRequestUpdate() {
      const { pullRequestId, ...fields } = input;
      Object.assign(
        github.pulls.find(({ id }) => id === pullRequestId),
        fields,
      );
      return { updatePullRequest: { __typename: "" } };
    },
  };
  return answers[name]?.();
}
