import fs from "node:fs";
import path from "node:path";
import { isRecord } from "../../base/fields.ts";
import { readText } from "../../base/files.ts";

/** One settings file. With a `fault` the client ignores it whole, and `values` is empty. */
export type Settings = { file: string; text: string; values: Record<string, unknown>; fault?: string };

export const SHARED_SETTINGS = path.join(".claude", "settings.json");
export const LOCAL_SETTINGS = path.join(".claude", "settings.local.json");

export function readSettings(file: string): Settings {
  const text = fs.existsSync(file) ? readText(file) : "";
  try {
    const values: unknown = JSON.parse(text.trim() || "{}");
    return isRecord(values) ? { file, text, values } : { file, text, values: {}, fault: "it is not a JSON object" };
  } catch {
    return { file, text, values: {}, fault: "it is not strict JSON (look for a comment or a trailing comma)" };
  }
}
