import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readShell } from "../../../src/agents/shell.ts";
import { escapeRegExp, matchesWildcards } from "../../../src/base/text.ts";
import { shellQuote } from "../../../src/project/command.ts";
import { isGuarded, readAttempt } from "../../../src/recall/guard/match.ts";
import { scratchDir, writeFiles } from "../../support/world.ts";

const home = fs.realpathSync(scratchDir());
const root = path.join(home, "shop");
writeFiles(root, {
  ".gitignore": "dist/\n",
  "schema/a.sql": "",
  "db/migrations/1.sql": "",
  "dist/schema/a.js": "",
  "src/a.ts": "",
  "bun.lock": "",
});
const git = (...args) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: root });
git("init", "-q");
git("commit", "-qm", "Start", "--allow-empty");
git("worktree", "add", "-q", "../feature");
fs.symlinkSync("schema", path.join(root, "link"));

const stops = (action, patterns, attempt) =>
  isGuarded(
    { action, patterns },
    readAttempt({ command: "", cwd: root, edited: [], ...attempt }, { HOME: home }),
    root,
  );
const stopsPush = (command, more) => stops("run", ["git push --force*", "git push -f"], { command, ...more });
const stopsEdit = (command, more) => stops("edit", ["schema/", "*.lock", "/db/migrations/"], { command, ...more });
const rows = (text) =>
  text
    .trim()
    .replaceAll("ROOT", root)
    .split(/\n\s*/)
    .map((row) => row.replaceAll("⏎", "\n"));

describe("a guard on a command", () => {
  test.each(
    rows(`git push --force
    git push origin v1.x --force-with-lease=v1.x:abc
    git -C ../shop -c a.b=c push -f
    git push -uf origin x
    /usr/bin/git push "--force"
    \\git pu"sh" $'-f'
    git push \\⏎ -f
    make && git push -f || true
    git push -f 2>&1 | tail -3
    (cd src; git push -f) &
    echo "$(git push -f)"
    echo \`git push -f\`
    out=$(git push -f)
    diff <(git push -f) x
    cat <<END⏎$(git push -f)⏎END
    if ! git push -f; then echo no; fi
    [[ -n $(git push -f) ]]
    while true; do git push -f; done
    case x in x) git push -f;; esac
    for flag in -v -f; do git push $flag; done
    up() { git push -f; }; up
    sh -c 'git push -f'
    bash -o pipefail -lc "cd src && sh -c 'git push -f'"
    sh -c 'git push "$@"' _ origin -f
    bash <<'END'⏎git push -f⏎END
    echo 'git push -f' | sh
    bash <<< 'git push -f'
    eval "git push -f"
    GIT_TRACE=1 git push -f
    F=--force; git push $F
    export C="git push -f"; $C
    a=(push -f); git "\${a[@]}"
    git push \${FLAG:--f}
    $(which git) push -f
    sudo -u deploy env -u A B=1 nice -n 5 timeout -k 1 30 git push -f
    time command git push -f
    doppler run -c dev -- git push -f
    rtk git push -f
    nohup git push -f &
    echo main | xargs -n 1 git push -f origin
    find . -name .git -execdir git push -f \\;
    git push {-f,-v}
    git push -f "unclosed
    # it's⏎git push -f`),
  )("stops %j", (command) => expect(stopsPush(command)).toBe(true));

  test.each(
    rows(`git push
    git push --follow-tags origin fix-force
    git push && rm -f x
    git fetch --force; git push
    git commit -m "never git push --force"
    git commit -m push -m --force
    git commit -m "$(cat <<'END'⏎Explain⏎⏎git push -f⏎END⏎)"
    git stash push -f
    git log --grep push -f
    git push --force --help
    git push # -f
    echo git push -f
    echo 'a $(git push -f)'
    grep -r "git push -f" .
    rg git push -f patterns
    cat > notes.md <<'END'⏎git push -f⏎\`git push -f\`⏎END
    gh pr create --body "git push -f"
    sh -c 'echo git push -f'
    bash -n -c 'git push -f'
    command -v git push -f
    F=-f; F=-v; git push $F
    (F=-f); git push $F
    git push $constructor
    legit push -f`),
  )("lets %j pass", (command) => expect(stopsPush(command)).toBe(false));

  test.each([
    ["rm -rf", "rm -r -f x", true],
    ["rm -rf", "rm -r x", false],
    ["go test -r", "go test -race", false],
    ["sudo", "sudo ls", true],
    ["npm", "npx tsc", false],
    ["bun test", "bun test a", true],
    ["bun test", "bun run test", false],
    ["prisma migrate reset", "npx -y prisma@5 migrate reset", true],
    ["pip install", "python3 -m pip install x", true],
    ["deploy --env prod", "./deploy --env=prod", true],
    ["deploy --env=prod", "deploy --env prod", true],
    ["deploy --env=prod", "deploy --env=test", false],
    ["git push main", "git push origin +HEAD:refs/heads/main", true],
    ["git push main", "git push origin main:backup", false],
    ["git --no-verify", "git commit -m --no-verify", false],
    ["git --no-verify", "git commit -m x --no-verify", true],
    ["git branch -m main", "git branch -m main old", true],
    ["HUSKY=0 git commit", "env HUSKY=0 git commit", true],
    ["HUSKY=0 git commit", "git commit", false],
    ["scripts/release.sh", "cd scripts && bash ./release.sh", true],
    ["scripts/release.sh", "docs/release.sh", false],
    ["scripts/release.sh", "cat scripts/release.sh", false],
    ["psql '*DROP TABLE*'", 'psql -c "DROP TABLE a"', true],
  ])("%j against %j is %j", (pattern, command, expected) => {
    expect(stops("run", [pattern], { command })).toBe(expected);
  });
});

describe("a guard on files", () => {
  test.each(
    rows(`echo x > schema/new.sql
    echo x >>"ROOT/schema/a.sql"
    make 2> ~/shop/schema/log
    { echo x; } > $PWD/schema/a.sql
    : > bun.lock
    cat > link/a.sql <<END⏎x⏎END
    cd schema && echo x > a.sql
    cd src; cd ../schema; rm a.sql
    cd src && cd - && touch db/migrations/2.sql
    cd "$(git rev-parse --show-toplevel)/schema" && touch b
    cd ../feature && touch db/migrations/2.sql
    D=schema; echo x > "$D/$name"
    echo x | sudo tee -a schema/a.sql
    sed -i s/a/b/ schema/a.sql
    sed -i '' -e s/a/b/ -e s/c/d/ bun.lock
    sed -Ei.bak s/a/b/ sch*/*.sql
    perl -pi -e s/a/b/ schema/a.sql
    awk -i inplace '{print}' bun.lock
    rm -rf schema
    rm -r db
    rm -rf ./*
    rm -rf ROOT
    rm {src/a.ts,schema/a.sql}
    mv schema/a.sql src
    mv src/a.ts schema
    mv db old
    cp src/a.ts schema/
    cp -t schema src/a.ts
    cp /tmp/bun.lock .
    rsync -a /tmp/x/ schema/
    ln -sf x schema/b
    truncate -s 0 bun.lock
    dd if=/dev/zero of=schema/a.sql
    curl -so schema/a.sql localhost
    tar xf a.tar -C schema
    find schema -type f -delete
    find . -name '*.lock' -exec rm {} +
    find schema -name '*.sql' | xargs sed -i s/a/b/
    ls schema/* | xargs -I{} rm {}
    ls schema/* | while read -r f; do rm "$f"; done
    for f in src/a.ts schema/*.sql; do sed -i s/a/b/ "$f"; done
    git rm schema/a.sql
    git -C schema mv a.sql b.sql
    git checkout main -- schema
    git checkout --theirs bun.lock
    git restore bun.lock
    git apply <<END⏎--- a/schema/a.sql⏎+++ b/schema/a.sql⏎END
    patch schema/a.sql fix.diff
    apply_patch <<END⏎*** Begin Patch⏎*** Delete File: bun.lock⏎*** End Patch⏎END
    npx prettier --write schema/a.sql
    python3 -c "open('schema/a.sql', 'w').write('x')"
    python3 - <<END⏎p = Path("bun.lock")⏎p.write_text("")⏎END
    node -e 'fs.writeFileSync("schema/a.sql", "")'`),
  )("stops %j", (command) => expect(stopsEdit(command)).toBe(true));

  test.each(
    rows(`cat schema/a.sql > /tmp/a.lock
    cd schema && cat a.sql 2>&1 >/dev/null | wc
    sort < schema/a.sql
    sed -n 1p schema/a.sql
    sed -i -f schema/fix.sed src/a.ts
    sed -i s,schema/,x.lock src/a.ts
    perl -Mstrict -ne print schema/a.sql
    grep -ri "> schema/a" schema
    echo "rm schema/a.sql"
    cp schema/a.sql src/
    cp bun.lock bun.lock.bak
    cp -r schema /tmp/copy
    touch -r bun.lock src/a.ts
    (cd schema); echo x > a.txt
    cd schema | true; touch a.txt
    cd /tmp && rm -rf schema
    cd "$(mktemp -d)" && touch schema/a.sql
    touch $TMPDIR/schema/a.sql
    touch src/schema.ts src/db/migrations/1.sql
    rm -rf dist src node_modules
    find . -name '*.orig' -delete
    find schema -exec cat {} \\;
    git add schema && git diff schema && git restore --staged schema/a.sql
    git rm --cached bun.lock
    git checkout -b schema/new
    git checkout -- .
    rm -f .git/index.lock
    git apply --check <<END⏎--- a/schema/a.sql⏎+++ b/schema/a.sql⏎END
    make schema; bun install
    python3 -c "print(open('schema/a.sql').read())"
    [[ a > bun.lock ]]`),
  )("lets %j pass", (command) => expect(stopsEdit(command)).toBe(false));

  test.each([
    [["./src/a.ts"], "src/a.ts", true],
    [["schema/*", "!schema/README.md"], "schema/README.md", false],
    [["src/**/*.gen.ts"], "src/a/b.gen.ts", true],
    [["café/"], "cafe\u0301/a", true],
    [["*"], "../elsewhere", false],
    [[".git/hooks/"], ".git/hooks/pre-commit", true],
  ])("%j against an edit of %j is %j", (patterns, file, expected) => {
    expect(stops("edit", patterns, { edited: [file] })).toBe(expected);
  });
});

test.each([
  ["& 'C:\\Program Files\\Git\\cmd\\git.exe' push -f", true],
  ["if ($ok) { git push `\n --force }", true],
  ["$flag = '-f'; $out = git push $flag", true],
  ["git commit -m @'\nit's\ngit push -f\n'@", false],
  ["Set-Location schema; Set-Content -Value x -Path .\\a.sql", true],
  ["'x' | Out-File schema\\a.sql -Encoding utf8", true],
  ["Remove-Item -Recurse src, db", true],
  ["Copy-Item src\\a.ts -Destination schema", true],
  ["Get-Content schema\\a.sql | Set-Content a.txt -Value bun.lock", false],
])("in PowerShell, %j is %j", (command, expected) => {
  expect(stopsPush(command, { powershell: true }) || stopsEdit(command, { powershell: true })).toBe(expected);
});

test("quoted words come back as they were", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      const command = ["cat", ...words.map(shellQuote)].join(" ");
      expect(readShell({ command, cwd: root }).map(({ args }) => args)).toEqual([words]);
    }),
  );
});

test("no command line throws, or hides a call that stands before it", () => {
  const pieces = `rm|cp|cd|sh -c|eval|xargs|find|for a in|do|done|a=|$a|$(|)|"|'|\`|<<E|{|,|}|*|..|/|>|;|\n|\0|\\|-`;
  const line = fc.array(fc.constantFrom(...pieces.split("|"), " ", " ", "|"), { maxLength: 30, size: "max" });
  fc.assert(
    fc.property(line, fc.boolean(), (parts, powershell) => {
      expect(stopsEdit(`rm bun.lock\n${parts.join("")}`, { powershell })).toBe(true);
    }),
  );
});

test.each([
  'a=\'eval "$a"; eval "$a"\'; eval "$a"',
  `a=xx; ${"a=$a$a; ".repeat(200)}`,
  `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}:; ${"done; ".repeat(12)}`,
  `${"sudo true; ".repeat(3000)}`,
])("a line that multiplies is still read to its end: %#", (start) => {
  expect(stopsPush(`${start}\nsudo sh -c 'git push -f'`)).toBe(true);
});

test("wildcards match as a regular expression would", () => {
  const text = fc.stringMatching(/^[ab*]{0,6}$/);
  fc.assert(
    fc.property(text, text, (pattern, word) => {
      const expected = new RegExp(`^${pattern.split("*").map(escapeRegExp).join(".*")}$`).test(word);
      expect(matchesWildcards(pattern, word)).toBe(expected);
    }),
  );
});
