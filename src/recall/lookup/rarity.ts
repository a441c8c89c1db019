// How much a term says about a text's subject, from 0 to 1.

import { rarity } from "../../text/rank.ts";
import { COMMON_WORDS, isName, quoteTerms, stemOf, tokensOf } from "../../text/words.ts";

/** Programmers say these all day. A wiki may hold one of them only once, and it is still no clue. */
const EVERYDAY = `able allow answer app application argument array assert available base basic behavior begin block break
broken bug build bump button call case cause change class clean clear click close code column command comment commit
common complete component config configuration const contain content continue correct count create current data day
default define delete description detail difference different directory disable display doc document double drop easy
edit empty enable end entry error example exception exist exit expect explain export fail failure false fast feature
field file find finish flag folder follow form format found full function generate handle happen hard help helper high
idea implement implementation import improve include index info input inside install issue item key large later left
length level line list load local log logic long low main match mention message method minute miss missing mode module move
multiple name normal note null number object old open option order output page part pass path place plan point possible
print problem process project property pull push question read readme ready real reason receive refactor remove rename
repo repository request require response result return revert review row run save script second select send server
set setting short side simple single size slow small sort source split src start state status step stop string
structure success support switch system task test text time today top total true turn type undefined update user
valid value variable version view wait warning week window word write
agree ahead approach carry merge proceed ship skip undo
agent branch CI Claude CLI context entire git HEAD hook id PR prompt session tool worktree CLAUDE.md AGENTS.md
env var ms stdout stderr Node.js JavaScript TypeScript GitHub package.json README.md Object.is JSON.parse console.log
AssertionError AttributeError FileNotFoundError ImportError KeyError ModuleNotFoundError NameError NullPointerException
ReferenceError RuntimeError SyntaxError TimeoutError TypeError ValueError ENOENT ELIFECYCLE
версия верни вопрос время данные длина задача запуск запусти изменение имя использовать код команда место напиши новый
обнови объясни ошибка переменная проверь проект пример проблема работает результат случай сообщение список страница
строка тест тип удали файл функция число`;

/** Any slip of the keyboard gives one of these. */
const STOCK_MESSAGES = `cannot find module, cannot find name, cannot read properties, command not found, no such file,
no module named, command failed with, exited with code, process exited with, failed to compile`;

const EVERYDAY_TERMS = new Set([
  ...[...COMMON_WORDS].map(stemOf),
  ...tokensOf(EVERYDAY).flatMap(({ terms }) => terms[0] ?? []),
  ...STOCK_MESSAGES.split(",").flatMap(quoteTerms),
]);
const EVERYDAY_FACTOR = 0.4;
/** A name is worth several words, so an everyday one is cut down further. */
const EVERYDAY_NAME_FACTOR = 0.15;
/** A small wiki counts as this much larger, or all its words would look common. */
const EXTRA_ARTICLES = 9;

export const everydayTerms = (): string[] => [...EVERYDAY_TERMS];

export function rarityOf(term: string, holders: number, articles: number): number {
  const texts = articles + EXTRA_ARTICLES;
  const share = Math.sqrt(rarity(holders, texts) / rarity(1, texts));
  if (!EVERYDAY_TERMS.has(term)) return share;
  return share * (isName(term) ? EVERYDAY_NAME_FACTOR : EVERYDAY_FACTOR);
}
