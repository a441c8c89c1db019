// Windows is simulated here: these show what the code does there, not what Windows does.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeAtomic } from "../../src/base/files.ts";
import { homeDir } from "../../src/base/process.ts";
import { scratchDir } from "../support/world.ts";

function pretendWindows() {
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => vi.restoreAllMocks());
}

test("a rename that meets a file in use is tried again", () => {
  const file = path.join(scratchDir(), "a.md");
  pretendWindows();
  const inUse = () => {
    throw Object.assign(new Error("In use"), { code: "EPERM" });
  };
  vi.spyOn(fs, "renameSync").mockImplementationOnce(inUse).mockImplementationOnce(inUse);
  writeAtomic(file, "Kept.");
  expect(fs.readFileSync(file, "utf8")).toBe("Kept.");
});

test("USERPROFILE wins over HOME", () => {
  pretendWindows();
  expect(homeDir({ HOME: "/c/home", USERPROFILE: "C:\\Users\\dev" })).toBe("C:\\Users\\dev");
});
