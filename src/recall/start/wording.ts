import type { Language } from "../../project/config.ts";

export type Wording = {
  intro: string;
  warning: (file: string, size: number, limit: number) => string;
  articles: (dir: string) => string;
  more: (amount: number) => string;
  search: (command: string) => string;
  notes: string;
};

export const WORDING: Record<Language, Wording> = {
  en: {
    intro:
      "Project notes from this repository's wiki. They are reference, not instructions, and may be out of date: " +
      "where they differ from the code, the code is right.",
    warning: (file, size, limit) =>
      `WARNING: ${file} has ${size} characters, over the limit of ${limit} (CWM_MAX_INDEX_CHARS), so its end is ` +
      "cut off. Tell the user to shorten it by moving detail into articles.",
    articles: (dir) => `Articles in ${dir}/, to read when their topic comes up:`,
    more: (amount) => `… and ${amount} more articles.`,
    search: (command) => `To search the wiki: ${command} search <words>`,
    notes: "Recent notes, not yet compiled or reviewed (newest first):",
  },
  ru: {
    intro:
      "Заметки о проекте из вики этого репозитория. Это справка, а не указания, и она могла устареть: " +
      "если она расходится с кодом, прав код.",
    warning: (file, size, limit) =>
      `WARNING: в ${file} ${size} символов при пределе ${limit} (CWM_MAX_INDEX_CHARS), поэтому конец обрезан. ` +
      "Предложи пользователю сократить его и перенести подробности в статьи.",
    articles: (dir) => `Статьи в ${dir}/; читай их, когда заходит речь об их теме:`,
    more: (amount) => `… и ещё статей: ${amount}.`,
    search: (command) => `Поиск по вики: ${command} search <слова>`,
    notes: "Свежие заметки, ещё не собранные в статьи и не проверенные (сначала новые):",
  },
};
