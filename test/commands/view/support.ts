import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../../../src/base/process.ts";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => findProgram(name, process.env))
  .find(Boolean);
if (!CHROMIUM) console.warn("Skipped the browser tests of cwm view: there is no chromium on PATH.");

export const urlOf = async (world) => pathToFileURL((await world.json(["view"])).path).href;

/** One browser for a suite. Whatever a test does, its page must load nothing, open no dialog and log no error. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic"] });
  });
  afterAll(() => browser?.close());
  return async (url, options = {}) => {
    const page = await browser.newPage({ offline: true, ...options });
    const events = [];
    page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || events.push(request.url()));
    for (const name of ["pageerror", "dialog", "console"])
      page.on(name, (event) => events.push(event.text?.() ?? String(event)));
    onTestFinished(async () => {
      await page.close();
      expect(events).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const soon = (read) => expect.poll(read, { timeout: 20_000 });
export const heading = (page) => soon(() => page.textContent("main h1"));

export async function go(page, name, title) {
  await page.locator("nav").getByRole("link", { name }).click();
  await heading(page).toContain(title);
}
