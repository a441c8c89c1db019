import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { render } from "../../../src/commands/view/render.ts";
import { cite, entryText } from "../../support/wiki.ts";
import { createWorld } from "../../support/world.ts";
import { CHROMIUM, go, heading, urlOf, useBrowser } from "./support.ts";

const FILES = {
  "src/retry.ts": "export const retryCharge = 3;",
  "knowledge/index.md": "# Shop\n\nSee [[retries]].\n",
  "knowledge/concepts/retries.md": `---\ntitle: Billing retries\nsummary: When to stop.\n---\n# Billing retries\n
- \`retryCharge\` stops after three tries. ${cite("aaaaaaaa")}
- Refunds will do the same. (planned) ${cite("aaaaaaaa")}
- RETRACTED-MARK ${cite("bbbbbbbb")}

## Limits\n\n| ${"wide | ".repeat(30)}\n|${"--:|".repeat(30)}\n`,
  "knowledge/concepts/возвраты.md": "# Возвраты\n\nПовторные попытки: [[retries#Limits|limits]] and [[gone]].\n",
  "daily/2026-01-01.md":
    entryText("aaaaaaaa", "The bank locks the card.", "used") + entryText("bbbbbbbb", "RETRACTED-MARK", "rejected"),
  "daily/2026-01-01.raw.md": "RAW-MARK",
};

test("the file lands outside the repository, without personal memory, raw logs or retracted text", async () => {
  const world = await createWorld({ files: FILES });
  world.write({ "MEMORY.md": "PERSONAL-MARK" }, (await world.json(["memory"])).dir);
  world.commit();
  const result = await world.json(["view"]);
  expect(result).toMatchObject({ articles: 2, entries: 2, path: expect.stringContaining(world.home) });
  expect(world.read(result.path)).not.toMatch(/PERSONAL-MARK|RAW-MARK|RETRACTED-MARK/);
  expect(world.git(["status", "--porcelain"])).toBe("");
  expect((await world.cwm(["view", "--out", "README.md"])).stderr).toContain("is not an HTML file");
  expect(world.read("README.md")).toBe("# Shop\n");
});

test("no Markdown renders to a tag or attribute that is not ours", () => {
  const pieces = [
    ..."<>\"'`\n |[]()!*&#\\",
    "<script>",
    "<img src=x ",
    "onerror=",
    "<!--",
    "-->",
    "[[",
    "]]",
    "](",
    "```",
    "<kbd ",
    "|-|\n",
    "\n\n",
    "[^1]",
    "\n[^1]: ",
    "- [x] ",
    "(doubted: ",
    "http://a.b/",
  ];
  const ours =
    /<\/?(?:p|a|span|pre|code|em|strong|[uo]l|li|h\d|blockquote|hr|br|t\w+|details|summary|kbd|sup|section)(?: (?:class|title|data-at|href)="[^"<>]*")*>|<input type="checkbox" disabled(?: checked)?>/g;
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 }), fc.boolean(), (text, linked) => {
      const follow = ({ target }) => ({ kind: "page", href: linked ? `#${target}` : undefined, label: target });
      const { html } = render({ text }, { address: { page: text }, follow });
      expect(html.replace(ours, "")).not.toContain("<");
    }),
    { numRuns: 2000 },
  );
});

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  const openUrl = useBrowser();
  const open = async (world, options) => openUrl(await urlOf(world), options);

  test("articles, backlinks, marks, and a click from a sentence to its entry", async () => {
    const world = await createWorld({ files: FILES });
    world.write({ "src/retry.ts": "" });
    world.commit("Drop retries");
    const page = await open(world);
    await page.click("main .prose a.page");
    await heading(page).toBe("Billing retries");
    expect(await page.locator(".backlinks a").allTextContents()).toEqual(["Возвраты", "Shop"]);
    expect(await page.textContent("code.gone")).toBe("retryCharge");
    expect(await page.textContent(".cause")).toContain("Drop retries");
    expect(await page.textContent(".hedged")).toContain("Refunds will");
    await page.click("code.gone");
    await heading(page).toBe("Source entry");
    expect(await page.textContent(".entry")).toMatch(
      /The bank locks the card.*in knowledge.concepts.retries.md.*Dev One.*Cited by Billing retries/s,
    );
    await go(page, "Timeline", "Timeline");
    expect(await page.locator(".entry .badge").allTextContents()).toEqual([
      "rejected",
      expect.stringMatching(/^in knowledge/),
    ]);
  });

  test("search and the graph work by keyboard", async () => {
    const page = await open(await createWorld({ files: FILES }));
    await page.keyboard.type("/попытка");
    await page.keyboard.press("Enter");
    await heading(page).toBe("Возвраты");
    await page.keyboard.type("/refu");
    await page.keyboard.press("ArrowDown");
    expect(await page.textContent(".hits mark")).toBe("Refu");
    await page.keyboard.press("Enter");
    await heading(page).toBe("Billing retries");
    await go(page, "Graph", "Link graph");
    await page.waitForSelector('[aria-busy="false"]');
    await page.getByRole("button", { name: "Fit" }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await heading(page).toMatch(/Возвраты|Billing retries/);
  });

  test("drafts are diffs, and the next session's text is the hook's own", async () => {
    const world = await createWorld({ files: FILES });
    await world.json(["note", "Invoices are monthly."]);
    await world.json(["compile", "--pending"]);
    const page = await open(world);
    await go(page, "Drafts (1)", "Drafts");
    expect((await page.locator(".diff ins").allTextContents()).join()).toContain("+- Invoices are monthly.");
    await go(page, "Next session", "next session");
    expect(await page.textContent(".injection")).toBe((await world.start()).context);
  });

  test("light and dark, and no screen is wider than a phone", async () => {
    const page = await open(await createWorld({ files: FILES }), {
      viewport: { width: 360, height: 700 },
      colorScheme: "dark",
    });
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await red()).toBeLessThan(50);
    await page.getByRole("button", { name: /light and dark/ }).click();
    expect(await red()).toBeGreaterThan(200);
    for (const hash of [
      "page=concepts/retries.md",
      ...["graph", "timeline", "next", "articles", ""].map((name) => `show=${name}`),
    ]) {
      await page.goto(`${page.url().split("#")[0]}#${hash}`);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), hash).toBeLessThanOrEqual(360);
    }
  });

  test("wiki text stays text", async () => {
    const world = await createWorld();
    const { url } = world.api;
    const markup = `</script><script>alert(1)</script><img src="${url}/a" onerror="alert(2)"> <!--<script> {{script}}`;
    const links = `![i](${url}/b) [j](javascript:alert(3)) [k](vbscript:x) [[x" onclick="alert(4)]] [web](${url}/c)`;
    const text = `---\ntitle: '${markup}'\n---\nInline ${markup}\n\n${links}\n\n<style>@import "${url}/d"</style>\n`;
    world.write({ 'knowledge/"><b>.md': text, "daily/2026-01-01.md": `## ${markup}\n\n${markup}\n` });
    const page = await open(world);
    await page.click(".sidebar a");
    await heading(page).toBe(markup);
    const hrefs = await page.locator("main a").evaluateAll((all) => all.map(({ href }) => href));
    expect(hrefs).toEqual([`${url}/c`]);
    for (const name of ["", "Timeline", "Next session", "Graph"]) {
      if (name) await go(page, name, name.slice(1));
      expect(await page.locator("main :is(script, img, style, b, [onclick])").count()).toBe(0);
    }
  });

  test("a wiki of 1,000 articles opens, searches and lays out", async () => {
    const world = await createWorld();
    for (let n = 0; n < 1000; n++) {
      fs.writeFileSync(
        path.join(world.root, `knowledge/concepts/t${n}.md`),
        `# Topic ${n}\n\nword${n}x [[t${(n * 7 + 1) % 1000}]]`,
      );
    }
    const page = await open(world);
    await page.keyboard.type("/word777x");
    await page.keyboard.press("Enter");
    await heading(page).toBe("Topic 777");
    await go(page, "Graph", "Link graph");
    await page.waitForSelector('[aria-busy="false"]');
    expect(await page.locator(".graph circle").count()).toBe(1000);
  });
});
