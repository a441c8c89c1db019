import { createWorld } from "./world.ts";

export const ARTICLE = "knowledge/concepts/facts.md";
export const SEED = { [ARTICLE]: "# Facts\n\nIntro.\n\n## Known\n- It stops after 3 tries.\n" };
export const replace = (old, text, file = "concepts/facts.md") => ({
  op: "replace",
  path: file,
  old,
  text,
  notes: [1],
  reason: "changed",
});
export const inTurn =
  (...outputs) =>
  () => ({ output: outputs.length > 1 ? outputs.shift() : outputs[0] });

export async function withNote(files = SEED, text = "It stops after 4 tries.") {
  const world = await createWorld({ files });
  return { world, ...(await world.json(["note", text])) };
}
