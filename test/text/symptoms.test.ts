import fc from "fast-check";
import { expect, test } from "vitest";
import { showsSymptom, symptomKey } from "../../src/text/symptoms.ts";

test.each([
  ["Missing DB_URL or DB_HOST", "api:test: \x1b[31merror\x1b[0m: missing DB_URL or DB_HOST."],
  ["Cannot find module @shop/core", "error: Cannot find module '@shop/core' from 'cart.ts'"],
  ["timed out after 5000ms", "Test timed out after 5003 ms"],
  ["retry.ts:12:3 bad token", "src/retry.ts:40:1: bad token"],
  ["lock 9f2c1ab is held", "lock 00aa41c is held"],
  ["the table is missing", "the table\r\n  is missing"],
  ["the lock is held by ano…", "the lock is held by another process"],
  ["Таблица не найдена", "ОШИБКА: таблица не найдена"],
  ["找不到模块", "错误找不到模块甲"],
])("%j is in %j", (symptom, output) => {
  expect(showsSymptom(output, symptom)).toBe(true);
});

test.each([
  ["exited with code 137", "exited with code 1"],
  ["Missing DB_URL", "Missing DB_URL_PREFIX"],
  ["failed", "1 failed"],
  ["", "anything"],
  ["Missing DB_URL", "api:test: (pass) says Missing DB_URL [0.1ms]"],
  ["Missing DB_URL", "  \x1b[32m✓\x1b[0m says Missing DB_URL"],
  ["Missing DB_URL", "ok 3 - says Missing DB_URL"],
  ["Missing DB_URL", "tests/test_db.py::test_error[Missing DB_URL] PASSED [ 50%]"],
])("%j is not in %j", (symptom, output) => {
  expect(showsSymptom(output, symptom)).toBe(false);
});

test("a line of output is its own symptom, whatever stands around it", () => {
  const line = fc.stringMatching(/^[g-z]{8} [a-z\d '".:/()-]{0,40} [g-z]{3}$/);
  fc.assert(
    fc.property(fc.string(), line, fc.string(), (before, own, after) => {
      expect(showsSymptom(`${before}\n${own}\n${after}`, own)).toBe(true);
    }),
  );
});

test("letter case does not change a key", () => {
  fc.assert(
    fc.property(fc.string(), (text) => {
      expect(symptomKey(text.toUpperCase())).toBe(symptomKey(text));
    }),
  );
});
