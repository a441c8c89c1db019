// How well pushes fit real wikis. All labels are model-labelled.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { textImports } from "../scripts/plugins.mjs";
import { write } from "./fixtures.mjs";
import { report } from "./measure.mjs";

const GOALS = { file: 0.8, error: 0.6, prompt: 0.6 };
const MAX_NOISE = 0.15;
const MAX_FOREIGN = 0.05;
const T3CODE = "wikis/t3code-memory-compiler/knowledge";

const repo = fileURLToPath(new URL("..", import.meta.url));
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const nameOf = (article) => path.basename(article, ".md");

/** The code of `cwm recall`, in this process: there are some thousand moments. */
async function loadEngine(scratch) {
  const outfile = path.join(scratch, "recall.cjs");
  const contents = `export { run } from "./src/commands/recall.ts"; export { editTriggers } from "./src/wiki/triggers.ts";`;
  const options = { bundle: true, platform: "node", mainFields: ["module", "main"], plugins: textImports(repo, []) };
  await build({ ...options, stdin: { contents, resolveDir: repo }, outfile });
  return createRequire(import.meta.url)(outfile);
}

export async function measureRecall(data, scratch, env) {
  const { run, editTriggers } = await loadEngine(scratch);
  const projectOf = (wiki, triggers = {}) => {
    const root = fs.mkdtempSync(path.join(scratch, "recall-"));
    const names = fs.readdirSync(path.join(data, wiki), { recursive: true });
    for (const page of names.filter((name) => name.endsWith(".md") && !name.startsWith("daily"))) {
      const text = fs.readFileSync(path.join(data, wiki, page), "utf8");
      write(path.join(root, "knowledge", page), editTriggers(text, [], triggers[page]));
    }
    return root;
  };
  const pushesAt = async (cwd, moments) => {
    const results = [];
    for (const moment of moments) {
      const { value } = await run({ cwd, env, args: [], flags: { [moment.kind]: moment.input }, warn() {} });
      results.push({ ...moment, lines: value.lines });
    }
    return results;
  };

  const foreign = readJson(path.join(data, "recall/real-prompts.json")).map((input) => ({ kind: "prompt", input }));
  for (const triggers of [readJson(path.join(data, "recall/triggers.json")), undefined]) {
    const label = `t3code ${triggers ? "with" : "without"} triggers`;
    const root = projectOf(T3CODE, triggers);
    execFileSync("tar", ["xzf", path.join(data, "recall/files.tar.gz"), "-C", root]);
    reportNeeds(label, await pushesAt(root, readJson(path.join(data, "recall/moments.json"))), Boolean(triggers));
    const pushed = (await pushesAt(root, foreign)).filter(({ lines }) => lines.length > 0).length;
    const isMet = pushed <= MAX_FOREIGN * foreign.length;
    report(`Another project's prompts, ${label}`, `${pushed} of ${foreign.length} get a push`, "≤ 5%", isMet);
  }

  const others = [];
  for (const [wiki, moments] of Object.entries(readJson(new URL("moments.json", import.meta.url)))) {
    others.push(...(await pushesAt(projectOf(wiki), moments)));
  }
  reportNeeds("four more wikis without triggers", others, false);

  if (!process.env.BENCH_CHKIT) return report("Real moments", "not measured: set BENCH_CHKIT to a clone of chkit", "");
  const real = [];
  const moments = readJson(path.join(data, "chkit/moments.json"));
  for (const commit of new Set(moments.map((moment) => moment.commit))) {
    const root = projectOf("chkit/knowledge");
    const archive = execFileSync("git", ["archive", commit], { cwd: process.env.BENCH_CHKIT, maxBuffer: 2 ** 30 });
    execFileSync("tar", ["x", "-C", root], { input: archive });
    const own = moments.filter((moment) => moment.commit === commit);
    const placed = own.map((moment) => ({ ...moment, input: moment.text.replaceAll("<R>", root) }));
    real.push(...(await pushesAt(root, placed)));
    fs.rmSync(root, { recursive: true });
  }
  reportLabels(real);
}

/** A need is met if a line comes from an article in `needs`. With `needs` empty, any article outside `also` is noise. */
function reportNeeds(label, results, hasGoals) {
  const isAmong = (articles) => (line) => articles.map(nameOf).includes(nameOf(line.path));
  for (const [kind, goal] of Object.entries(GOALS)) {
    const needs = results.filter((result) => result.kind === kind && result.needs.length > 0);
    const quiet = results.filter((result) => result.kind === kind && result.needs.length === 0);
    const met = needs.filter(({ lines, needs: articles }) => lines.some(isAmong(articles))).length;
    const noise = quiet.filter(({ lines, also = [] }) => !lines.every(isAmong(also))).length;
    report(
      `Pushes at each ${kind}, ${label}`,
      `${met} of ${needs.length} needs met, noise at ${noise} of ${quiet.length}`,
      hasGoals ? `≥ ${100 * goal}%, ≤ ${100 * MAX_NOISE}%` : "reported",
      !hasGoals || (met >= goal * needs.length && noise <= MAX_NOISE * quiet.length),
    );
  }
}

/** Each line that release 0.2.0 pushed has a label. A line that it did not push has none. */
function reportLabels(results) {
  const before = results.flatMap(({ labels }) => Object.values(labels));
  const now = results.flatMap(({ labels, lines }) => lines.map((each) => labels[`${nameOf(each.path)}:${each.line}`]));
  const countIn = (labels, label) => labels.filter((each) => each === label).length;
  for (const label of ["useful", "harmless", "misleading"]) {
    const [kept, all] = [countIn(now, label), countIn(before, label)];
    const [goal, isMet] = label === "useful" ? ["≥ 75%", kept >= 0.75 * all] : ["≤ 50%", kept <= all / 2];
    report(`Lines pushed at chkit's real moments, ${label}`, `${kept} of ${all} remain`, goal, isMet);
  }
  report("Lines pushed at chkit's real moments, new and unlabelled", String(countIn(now, undefined)), "reported");
}
