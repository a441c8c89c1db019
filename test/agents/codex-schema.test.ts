import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { fromStrict, toStrict } from "../../src/agents/codex/model.ts";

const schema = z.object({
  title: z.string().max(80).default(""),
  edits: z.array(
    z.discriminatedUnion("op", [
      z.object({ op: z.literal("add"), text: z.string(), notes: z.array(z.number()).optional() }),
      z.object({ op: z.literal("skip"), reason: z.string().nullable() }),
    ]),
  ),
});

test("a reply that fits the strict schema, with null for what is left out, fits the original", () => {
  const strict = toStrict(z.toJSONSchema(schema, { io: "input", target: "draft-7" }));
  const checkStrict = z.fromJSONSchema(JSON.parse(JSON.stringify(strict.schema)));
  const edit = fc.oneof(
    fc.record({ op: fc.constant("add"), text: fc.string(), notes: fc.option(fc.array(fc.nat())) }),
    fc.record({ op: fc.constant("skip"), reason: fc.option(fc.string()) }),
  );
  fc.assert(
    fc.property(fc.record({ title: fc.option(fc.string()), edits: fc.array(edit) }), (reply) => {
      expect(checkStrict.safeParse(reply).success).toBe(true);
      expect(schema.parse(fromStrict(reply, strict)).title).toBe(reply.title ?? "");
    }),
  );
  expect(checkStrict.safeParse({ edits: [] }).success).toBe(false);
  expect(JSON.stringify(strict.schema)).toContain('"description":"maxLength: 80"');
});
