// Where stale lines show: why and search.
import path from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const RETRY = "src/billing/retry.ts";
const LOG = `# 2026-03-01

## 14:32 Webhook retries
<a id="a1b2c3d4"></a><!-- cwm by="Dev One" -->

- **Fact**: Charges are retried.

<!-- cwm:end a1b2c3d4 -->

## 15:00 Forgotten
<a id="ffffffff"></a><!-- cwm by="Dev One" -->
<!-- cwm:forgotten -->

<!-- cwm:end ffffffff -->
`;
const source = (id) => `([2026-03-01](../../daily/2026-03-01.md#${id}))`;
const FILES = {
  [RETRY]: "export async function retryCharge() {}\n",
  "src/web/retry.ts": "export const other = 1;\n",
  "daily/2026-03-01.md": LOG,
  "knowledge/concepts/billing.md": `# Billing

- Charges stop after 3 tries
  in \`${RETRY}\`. ${source("a1b2c3d4")}
- \`retryCharge()\` never throws.
- See [the code](../../${RETRY}#L1).
- \`src/web/retry.ts\` is for charges on the web, as \`src/planned.ts\` will be.
- A retracted claim on \`retryCharge\`. ${source("ffffffff")}
`,
};
const linesOf = ({ articles }) => articles.flatMap(({ lines }) => lines);

test("why gives the blocks that cite a file, its names or a link to it, with dates and sources", async () => {
  const world = await createWorld({ init: false, files: FILES, env: { GIT_AUTHOR_DATE: "2026-04-02T12:00:00Z" } });
  const result = await world.json(["why", RETRY]);
  const entry = { date: "2026-03-01", id: "a1b2c3d4", path: "daily/2026-03-01.md", title: "14:32 Webhook retries" };
  expect(result).toMatchObject({ path: RETRY, exists: true, articles: [{ path: "knowledge/concepts/billing.md" }] });
  expect(linesOf(result)).toEqual([
    {
      line: 3,
      text: `Charges stop after 3 tries in \`${RETRY}\`.`,
      date: "2026-03-01",
      sources: [{ ...entry, by: "Dev One" }],
    },
    { line: 5, text: "`retryCharge()` never throws.", date: "2026-04-02", sources: [] },
    { line: 6, text: `See [the code](../../${RETRY}#L1).`, date: "2026-04-02", sources: [] },
  ]);
  const cwd = path.join(world.root, "src/billing");
  for (const given of ["retry.ts", `${RETRY}:7`, path.join(world.root, RETRY)]) {
    expect(await world.json(["why", given], { cwd })).toEqual(result);
  }
  expect((await world.cwm(["why", "src/typo.ts"])).stdout).toMatch(
    /^No article cites src\/typo.ts, and there is no such/,
  );
  expect(await world.cwm(["why", "../x.ts"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not a path in"),
  });
});

test("why knows a renamed file by both names, and search marks the line", async () => {
  const world = await createWorld({ init: false, files: FILES });
  const marks = async () =>
    (await world.json(["search", "tries", "retry.ts"])).hits.flatMap(({ lines }) =>
      lines.flatMap((l) => l.stale ?? []),
    );
  expect(await marks()).toEqual([]);
  world.git(["mv", RETRY, "src/charge.ts"]);
  expect(await marks()).toEqual([`\`${RETRY}\` is now \`src/charge.ts\``]);
  world.commit("Move it");
  expect(await marks()).toEqual([`\`${RETRY}\` is now \`src/charge.ts\``]);
  const old = await world.json(["why", "billing/retry.ts"], { cwd: path.join(world.root, "src") });
  expect(old).toMatchObject({ path: RETRY, exists: false });
  expect(linesOf(old)[0].stale).toMatch(/"Move it"\), and is now `src\/charge.ts`/);
  expect((await world.cwm(["why", "src/charge.ts"])).stdout).toMatch(
    /3: Charges stop .* \(stale: .* was renamed .*\n +2026-03-01 14:32 Webhook retries, Dev One, daily\/2026-03-01.md#a1b2c3d4\n/,
  );
});

test("without git, why still answers, and says what it could not check", async () => {
  const world = await createWorld({ init: false, files: FILES, git: false });
  const result = await world.json(["why", RETRY]);
  expect([linesOf(result).length, result.incomplete]).toEqual([3, expect.stringContaining("needs git")]);
});

test("why gives all that recall --file does: a constant, a folder, and a line of the wiki above", async () => {
  const files = {
    "shop/src/billing/limits.py": "MAX_REFUND_DAYS = 30\n",
    "shop/knowledge/index.md": "# Shop\n",
    "shop/knowledge/limits.md":
      "# Limits\n\n- `MAX_REFUND_DAYS` is set by law.\n- Never log in `src/billing/`.\n- Banks are slow.\n",
    "knowledge/legal.md": "# Legal\n\n- Ask before you edit `shop/src/billing/limits.py`.\n",
  };
  const world = await createWorld({ files });
  const cwd = path.join(world.root, "shop");
  await world.json(["init"], { cwd });
  const { lines } = await world.json(["recall", "--file", "src/billing/limits.py"], { cwd });
  const { articles } = await world.json(["why", "src/billing/limits.py"], { cwd });
  const told = articles.flatMap(({ path, lines }) => lines.map(({ line, text }) => ({ path, line, text })));
  expect(lines).toHaveLength(3);
  expect(new Set(told)).toEqual(new Set(lines));
});
