// Every test here opens the same page, which is built once.
import { describe, expect, test } from "vitest";
import { cite, entryText } from "../../support/wiki.ts";
import { createWorld } from "../../support/world.ts";
import { CHROMIUM, go, heading, soon, urlOf, useBrowser } from "./support.ts";

const FILLER = "Nothing of note.\n\n".repeat(40);
const LONG = "page=concepts/long.md";
const RULES = "page=concepts/rules.md";
const MARKS = "page=concepts/marks.md";
const topic = (n) => {
  const links = [1, 7, 20].map((step) => `[[t${(n + step) % 90}]]`).join(" ");
  return [
    `knowledge/topics/t${n}.md`,
    `# How the topic number ${n} bears on every other one\n\nCommon ground. ${links} [[t${n % 4}]]\n`,
  ];
};
const FILES = {
  "src/retry.ts": "export const retryCharge = 3;",
  "knowledge/index.md": "# Shop\n",
  "knowledge/concepts/long.md": `# Long\n\n[Contents](#use-1) [[long#Use]]\n\n## Use\n\n${FILLER}## Use\n\nTwo terminals are open. [[marks]]\n\n${FILLER}`,
  "knowledge/concepts/marks.md": `---\nsummary: Call \`charge()\` once.\n---\n# Marks\n
- \`retryCharge\` stops early. ${cite("aaaaaaaa")}
- Never deploy on Friday. (rule) ${cite("aaaaaaaa")}
- Cards lock. (doubted: \`lock\` is unused) ${cite("aaaaaaaa")}
- Queues are used. (unmerged: spike) ${cite("aaaaaaaa")}
- Lost fact. ${cite("deadbeef")}
- [x] Done
- [ ] Open

See https://example.com/a, README.md and [[daily/2026-01-02]].[^1]

[^1]: A footnote.\n`,
  "knowledge/concepts/rules.md": `# Standing orders\n\n${FILLER}- Branches are shared. Never: run \`git push -f\`. (rule)
- Set the URL. Symptom: \`Missing URL\`.
- Payouts are daily. ${cite("dddddddd")}
- The last standing orders use \`retryCharge\`, alpha<br>omega.

| ${"Wide column | ".repeat(12)}Last |\n|${"---|".repeat(13)}\n| ${"cell | ".repeat(12)}farthest |\n\n${FILLER}`,
  "daily/2026-01-04.md": entryText("dddddddd", "Payouts are daily.", "used"),
  "daily/2026-01-05.md": entryText("eeeeeeee", "Payouts are weekly.").replace("**:", "** (corrects dddddddd):"),
  "daily/2026-01-01.md": entryText("aaaaaaaa", "The bank locks the card.", "used"),
  "daily/2026-01-02.md": entryText("bbbbbbbb", "Cited with its log.", "used"),
  "daily/2026-01-03.md": entryText("cccccccc", "It only warns.").replace("**:", "** (corrects aaaaaaaa note 1):"),
  ...Object.fromEntries(Array.from({ length: 90 }, (_, n) => topic(n))),
};

async function build() {
  const world = await createWorld({ files: FILES });
  world.write({ "src/retry.ts": "" });
  world.commit("Drop retries");
  const { id } = await world.json(["note", "Rotate the keys.", "--kind", "todo"]);
  await world.json(["done", `${id}#1`]);
  const text = "Invoices are monthly.";
  await world.json(["note", text]);
  world.api.script.compile = () => ({
    output: {
      edits: [{ op: "add", path: "concepts/marks.md", heading: "Invoices", text, notes: [1] }],
      skipped: [],
    },
  });
  const corrections = ["daily/2026-01-03.md", "daily/2026-01-05.md"];
  world.write(Object.fromEntries(corrections.map((log) => [log, ""])));
  await world.json(["compile", "--pending"]);
  world.write(Object.fromEntries(corrections.map((log) => [log, FILES[log]])));
  return urlOf(world);
}

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  const openUrl = useBrowser();
  let built;
  async function open(address = "", options = {}) {
    built ??= build();
    return openUrl(`${await built}#${address}`, options);
  }
  const scrollOf = (page) => page.evaluate(() => scrollY);
  const isInSight = (locator) =>
    locator.evaluate(
      (element) => element.getBoundingClientRect().top > 0 && element.getBoundingClientRect().bottom < innerHeight,
    );
  async function searchFor(page, query) {
    await page.keyboard.type(`/${query}`);
    await soon(() => page.url()).toContain(`#q=${query}`);
  }

  describe("search", () => {
    test("a hit opens at its match, which is marked in its own word form", async () => {
      const page = await open();
      await searchFor(page, "terminal");
      await page.keyboard.press("Enter");
      await heading(page).toBe("Long");
      expect(await page.textContent("mark")).toBe("terminals");
      expect(await isInSight(page.locator("mark"))).toBe(true);
    });

    test("the arrows reach the matches past 30, and going back finds the same one selected", async () => {
      const page = await open();
      await searchFor(page, "common");
      expect(await page.locator(".hits li").count()).toBe(30);
      await page.locator(".hits a").last().focus();
      for (const key of ["ArrowDown", "Enter", "ArrowDown"]) await page.keyboard.press(key);
      const [title, scroll] = [await page.textContent(".hits li:nth-child(32) a:focus"), await scrollOf(page)];
      await page.keyboard.press("Enter");
      await heading(page).toBe(title);
      await page.goBack();
      expect(await page.textContent("a:focus")).toBe(title);
      expect(await scrollOf(page)).toBe(scroll);
      expect(await page.inputValue("header input")).toBe("common");
    });

    test("Enter that ends IME input opens nothing", async () => {
      const page = await open();
      await searchFor(page, "common");
      const session = await page.context().newCDPSession(page);
      await session.send("Input.imeSetComposition", { text: "s", selectionStart: 1, selectionEnd: 1 });
      await page.keyboard.press("Enter");
      expect(await page.textContent("main h1")).toBe("Search");
    });

    test("Escape goes back to where the search began", async () => {
      const page = await open(LONG);
      await page.evaluate(() => scrollTo(0, 500));
      await searchFor(page, "common");
      await page.keyboard.press("Escape");
      await heading(page).toBe("Long");
      expect(await scrollOf(page)).toBe(500);
    });

    test.each([
      ["an entry's id", "dddddddd", /daily|2026-01-04/],
      ["a stale reason", "removed", /Marks|Standing orders/],
      ["a draft", "monthly", /Draft of concepts.marks/],
      ["a word after a line break", "omega", /alpha omega/],
    ])("%s is found", async (_, query, hit) => {
      expect(await (await open(`q=${query}`)).textContent(".hits")).toMatch(hit);
    });

    test("a question finds the article before its entries, and marks no filler", async () => {
      const page = await open("q=how are the payouts made");
      expect(await page.textContent(".hits a")).toBe("Standing orders");
      expect(await page.locator("mark").allTextContents()).not.toContain("the");
    });

    test("a title opens its article at the top", async () => {
      const page = await open("q=standing orders");
      await page.click(".hits a");
      await heading(page).toBe("Standing orders");
      expect(await scrollOf(page)).toBe(0);
    });

    test("the arrows and Escape work on a search that was opened by its address", async () => {
      const page = await open("q=terminal");
      await page.keyboard.press("ArrowDown");
      expect(await page.textContent(".hits a:focus")).toBe("Long");
      await page.keyboard.press("Escape");
      await heading(page).toBe("shop");
    });

    test("on a phone, a match in a wide table is brought into sight", async () => {
      const page = await open(`${RULES}&found=farthest`, { viewport: { width: 360, height: 640 } });
      const { x, width } = await page.locator("mark").boundingBox();
      expect(x + width).toBeLessThanOrEqual(360);
    });

    test("a stale line says so among the hits", async () => {
      const page = await open("q=early");
      expect(await page.textContent(".hits p")).toMatch(/stops early.*stale: retryCharge was removed/);
    });
  });

  describe("an article", () => {
    test("each heading has its own link, a repeated one too", async () => {
      const page = await open(LONG);
      const hrefs = await page.locator("h2 .anchor").evaluateAll((all) => all.map(({ href }) => href));
      expect(new Set(hrefs).size).toBe(2);
      const other = await openUrl(hrefs[1]);
      expect(await isInSight(other.locator("h2", { hasText: "Use" }).nth(1))).toBe(true);
    });

    test("a contents link works each time", async () => {
      const page = await open(LONG);
      for (const _ of [1, 2]) {
        await page.getByText("Contents").click();
        expect(await scrollOf(page)).toBeGreaterThan(1000);
      }
    });

    test("going back finds it scrolled as it was", async () => {
      const page = await open(`${LONG}&at=use-1`);
      await page.evaluate(() => scrollBy(0, -100));
      const scroll = await scrollOf(page);
      await page.locator(".prose").getByText("Marks").click();
      await heading(page).toBe("Marks");
      await page.goBack();
      expect(await scrollOf(page)).toBe(scroll);
    });

    test("a double click selects a word, and stays", async () => {
      const page = await open(MARKS);
      await page.clock.install();
      await page.locator("code.gone").dblclick();
      await page.clock.runFor(2000);
      expect(await page.textContent("main h1")).toBe("Marks");
      expect(await page.evaluate(() => String(getSelection()))).toContain("retryCharge");
    });

    test("a stale line has the word and the reason on its own line, and each label is shown", async () => {
      const page = await open(MARKS);
      const [words, word] = [
        await page.locator("code.gone").boundingBox(),
        await page.getByText("stale:").boundingBox(),
      ];
      expect(Math.abs(words.y - word.y)).toBeLessThan(8);
      expect(await page.innerText(".prose li")).toMatch(/^retryCharge stops early.* stale: retryCharge was removed/);
      expect(await page.locator(".prose .badge", { hasNotText: "corrected" }).allTextContents()).toEqual([
        "rule",
        "doubted: lock is unused",
        "unmerged: spike",
      ]);
    });

    test("bare URLs, task lists, footnotes and code in a summary are rendered", async () => {
      const page = await open(MARKS);
      expect(await page.locator("a.web").allTextContents()).toEqual(["https://example.com/a"]);
      expect(await page.locator(".prose input").evaluateAll((all) => all.map(({ checked }) => checked))).toEqual([
        true,
        false,
      ]);
      expect(await page.textContent(".summary code")).toBe("charge()");
      await page.click("sup a");
      expect(await page.textContent(".footnotes li")).toContain("A footnote.");
      expect(await page.locator("main > .caveat").allTextContents()).not.toContainEqual(
        expect.stringContaining("no heading"),
      );
    });

    test("a source whose entry is missing says so", async () => {
      const page = await open(MARKS);
      expect(await page.locator("li", { hasText: "Lost fact" }).innerText()).toContain("entry missing");
    });
  });

  test("a dead address says what is not there", async () => {
    const page = await open();
    for (const [address, words] of [
      ["page=gone.md", 'no page "gone.md"'],
      ["entry=deadbeef", 'no entry "deadbeef"'],
      ["show=nope", 'no screen "nope"'],
      ["nonsense", 'no screen "#nonsense"'],
      [`${LONG}&at=nope`, 'no heading "nope"'],
    ]) {
      await page.goto(`${await built}#${address}`);
      await soon(() => page.textContent("main")).toContain(words);
    }
  });

  test("a drafted entry shows its state, and entry, draft and article link to each other", async () => {
    const page = await open(MARKS);
    await page.getByText("A draft of this article").click();
    await page.locator(".draft p a").last().click();
    expect(await page.textContent(".entry .badge")).toBe("in a draft: run cwm review");
    await page.getByRole("link", { name: "concepts/marks.md" }).click();
    await page.locator(".draft").getByRole("link", { name: "Marks", exact: true }).click();
    await heading(page).toBe("Marks");
  });

  test("a link to a whole log counts as a citation of its entries", async () => {
    const page = await open("entry=bbbbbbbb");
    expect(await page.innerText(".entry")).toMatch(/whole log is linked from 1 page.*Marks/s);
  });

  test("a note that a later one corrected says so, and links to it", async () => {
    const page = await open("q=bank");
    expect(await page.textContent(".hits")).toContain("locks the card. Corrected by a later note");
    await page.click(".hits a");
    await page.click(".entry a.source");
    expect(await page.textContent(".entry")).toContain("It only warns.");
  });

  test("the count of stale lines leads to each line, in sight and with its reason", async () => {
    const page = await open();
    await page.locator(".tile", { hasText: "2stale lines" }).click();
    const item = page.locator(".marked li", { hasText: "The last standing orders" });
    expect(await item.textContent()).toContain("stale: retryCharge was removed");
    await item.getByRole("link").click();
    expect(await page.textContent(".sought")).toContain("The last standing orders");
    expect(await isInSight(page.locator(".sought"))).toBe(true);
  });

  test("cited by leads to the line that cites the entry", async () => {
    const page = await open("entry=dddddddd");
    await page.locator(".entry").getByRole("link", { name: "Standing orders" }).click();
    expect(await page.textContent(".sought")).toContain("Payouts are daily.");
    expect(await isInSight(page.locator(".sought"))).toBe(true);
  });

  test("guards, symptoms and corrected lines are shown as such", async () => {
    const page = await open(RULES);
    const badges = await page.locator(".prose .badge").allTextContents();
    expect(badges).toEqual(["Never: run", "rule", "Symptom:", "corrected: Payouts are weekly."]);
  });

  test.each([
    ["Rotate the keys", "done"],
    ["Payouts are weekly", "waits for compile"],
    ["Payouts are daily", "in knowledge/concepts/rules.md"],
  ])("the timeline says of %s what cwm log does", async (note, words) => {
    const page = await open("show=timeline");
    expect(await page.locator(".note", { hasText: note }).locator(".fate").textContent()).toBe(words);
  });

  test("a reload keeps the reading position", async () => {
    const page = await open(LONG);
    await page.evaluate(() => scrollTo(0, 700));
    await page.reload();
    await soon(() => scrollOf(page)).toBe(700);
  });

  test("a click on a line gives way to the next navigation", async () => {
    const page = await open(MARKS);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.locator("code.gone").click();
    await go(page, "Timeline", "Timeline");
    await page.clock.runFor(2000);
    expect(await page.textContent("main h1")).toBe("Timeline");
  });

  test("a wiki with no article says so in place of the graph", async () => {
    const page = await openUrl(`${await urlOf(await createWorld())}#show=graph`);
    expect(await page.textContent("main")).toContain("The wiki has no article yet.");
  });

  test("the theme outlasts a reload", async () => {
    const page = await open("", { colorScheme: "light" });
    await page.getByRole("button", { name: /light and dark/ }).click();
    await page.reload();
    expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  });

  describe("the graph of 93 articles", () => {
    async function openGraph(options) {
      const page = await open("show=graph", options);
      await page.waitForSelector('[aria-busy="false"]');
      return page;
    }
    const dotsOf = (page) =>
      page.locator(".graph circle").evaluateAll((all) =>
        all.map((circle) => {
          const { x, y, width } = circle.getBoundingClientRect();
          const middle = { x: x + width / 2, y: y + width / 2 };
          return { ...middle, onTop: document.elementFromPoint(middle.x, middle.y) === circle };
        }),
      );
    const spanOf = async (page) => {
      const xs = (await dotsOf(page)).map(({ x }) => x);
      return Math.max(...xs) - Math.min(...xs);
    };

    test("no dot is covered, no label is cut, and each dot has a tooltip", async () => {
      const page = await openGraph();
      expect((await dotsOf(page)).filter(({ onTop }) => !onTop)).toEqual([]);
      const labels = await page.locator(".named text").allTextContents();
      expect(labels.length).toBeGreaterThan(5);
      expect(await page.locator(".graph title").allTextContents()).toEqual(
        expect.arrayContaining(labels.map((each) => each.trim())),
      );
      expect(await page.locator(".graph a > title").count()).toBe(93);
    });

    test("at Fit the ten best-linked dots are named", async () => {
      const page = await openGraph();
      const named = await page.locator(".graph a").evaluateAll((all) => all.map((link) => link.matches(".named")));
      expect(named.slice(0, 10)).toEqual(Array(10).fill(true));
    });

    test("a drag from a dot moves the graph, a click opens it, and going back keeps the zoom", async () => {
      const page = await openGraph();
      await page.getByRole("button", { name: "Zoom in" }).click();
      const [start] = await dotsOf(page);
      await page.mouse.move(start.x, start.y);
      await page.mouse.down();
      await page.mouse.move(start.x + 60, start.y, { steps: 4 });
      await page.mouse.up();
      const dots = await dotsOf(page);
      expect(dots[0].x).toBeCloseTo(start.x + 60, 0);
      await page.mouse.click(dots[0].x, dots[0].y);
      await heading(page).toContain("How the topic");
      await page.goBack();
      expect(await dotsOf(page)).toEqual(dots);
      expect(await page.locator(".faded").count()).toBe(0);
    });

    test("a pinch zooms, and it fits again on request and in a smaller window", async () => {
      const page = await openGraph({ hasTouch: true });
      const fitted = await spanOf(page);
      const session = await page.context().newCDPSession(page);
      const touch = (type, gap) =>
        session.send("Input.dispatchTouchEvent", {
          type,
          touchPoints: gap ? [-gap, gap].map((dx, id) => ({ x: 700 + dx, y: 400, id })) : [],
        });
      await touch("touchStart", 50);
      await touch("touchMove", 100);
      await touch("touchEnd");
      await soon(() => spanOf(page)).toBeCloseTo(2 * fitted, -1);
      await page.getByRole("button", { name: "Fit" }).click();
      expect(await spanOf(page)).toBeCloseTo(fitted);
      await page.setViewportSize({ width: 500, height: 700 });
      await soon(() => spanOf(page)).toBeLessThan(500);
      await go(page, "Overview", "shop");
    });
  });
});
