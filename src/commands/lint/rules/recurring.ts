import { readPushedSymptoms, STUBBORN_SESSIONS } from "../../../recall/push/given.ts";
import { articleOf, statementsOf } from "../../../wiki/article.ts";
import { detailsOf } from "../../../wiki/notes.ts";
import { type Fault, faultsIn, type LintInput } from "../rule.ts";

/** A line is pushed when its failure has already happened, so each push is one more time that it came back. */
export function recurring({ project, pages }: LintInput): Fault[] {
  const pushesOf = readPushedSymptoms(project);
  const withSymptoms = pages.filter(({ text }) => text.includes("Symptom"));
  return withSymptoms.flatMap((page) =>
    faultsIn(page, statementsOf(articleOf(page)), ({ words }) => {
      const symptom = detailsOf(words).symptoms.find((each) => pushesOf(each) >= STUBBORN_SESSIONS);
      if (!symptom) return [];
      return [
        `\`${symptom}\` keeps coming back, although this line was pushed for it in ${pushesOf(symptom)} sessions. Remove the cause, or check the line's cure.`,
      ];
    }),
  );
}
