// The system prompts.

import compileEn from "../../templates/en/compile.md?raw";
import contradictionEn from "../../templates/en/contradiction.md?raw";
import failuresEn from "../../templates/en/failures.md?raw";
import flushEn from "../../templates/en/flush.md?raw";
import importEn from "../../templates/en/import.md?raw";
import queryEn from "../../templates/en/query.md?raw";
import verifyEn from "../../templates/en/verify.md?raw";
import compileRu from "../../templates/ru/compile.md?raw";
import contradictionRu from "../../templates/ru/contradiction.md?raw";
import failuresRu from "../../templates/ru/failures.md?raw";
import flushRu from "../../templates/ru/flush.md?raw";
import importRu from "../../templates/ru/import.md?raw";
import queryRu from "../../templates/ru/query.md?raw";
import verifyRu from "../../templates/ru/verify.md?raw";
import type { Language } from "../project/config.ts";

const PROMPTS = {
  compile: { en: compileEn, ru: compileRu },
  contradiction: { en: contradictionEn, ru: contradictionRu },
  failures: { en: failuresEn, ru: failuresRu },
  flush: { en: flushEn, ru: flushRu },
  import: { en: importEn, ru: importRu },
  query: { en: queryEn, ru: queryRu },
  verify: { en: verifyEn, ru: verifyRu },
};

export function prompt(name: keyof typeof PROMPTS, language: Language): string {
  return PROMPTS[name][language];
}
