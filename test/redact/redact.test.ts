import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { lintSource } from "@secretlint/core";
import { creator as preset } from "@secretlint/secretlint-rule-preset-recommend";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dropPrivate } from "../../src/redact/private-spans.ts";
import { findSecrets, redactAll } from "../../src/redact/redact.ts";
import { expectRedacted, fake, lines, R, redact } from "../support/redact.ts";

const ROOT = join(import.meta.dirname, "../..");
const WIKIS = join(ROOT, "../shared/data/wikis");
const SEEDED = { seed: 1, numRuns: 500 };

/** `§` is the value. */
const UNQUOTED = lines`
PASSWORD=§
export DB_PASSWORD=§ && npm start
PGPASSWORD=§ psql -h db
DB_PASS=§⏎DB_HOST=localhost
DB_PASSWORD_PROD=§
GITHUB_TOKEN=§
SECRET_KEY_BASE=§
aws_secret_access_key = §
spring.datasource.password=§
db:⏎  password: §⏎  port: 5432
  - POSTGRES_PASSWORD=§
- name: DB_PASSWORD⏎  value: §
client_secret: § # rotate soon
{"env":"API_KEY=§\nPORT=80"}
<password>§</password>
curl -H "X-Api-Key: §" https://example.com
curl -H 'Authorization: Bearer §' https://example.com
Authorization: Basic §
{"Authorization": "token §"}
https://example.com/hook?access_token=§&page=2
postgres://app:§@db.example.com:5432/main
redis://:§@localhost:6379
app:§@tcp(db:3306)/main
Server=db;User Id=sa;Password=§;Encrypt=true
tool login --password § --verbose
tool --api-key=§
curl -s -u admin:§ https://example.com
mysql -u root -p§ main
sshpass -p § ssh -p 22 host
docker login -u me -p § registry.example.com
redis-cli -h cache -a § ping
machine example.com login me password §
machine example.com⏎  login me⏎  password §⏎
//registry.example.com/:_authToken=§
The password is §.
the password for the staging db is §
пароль: §
Пароль от базы — §
**Password:** §
**Password**: ´§´
Run it with ´PASSWORD=§´ set.
`;
const QUOTED = lines`
PASSWORD="§"
const apiKey = '§';
password: str = "§"
password := "§"
SECRET_KEY = b"§"
'password' => '§',
config["client_secret"] = "§"
{"user":"me","password":"§","port":1}
{"body":"{\"password\":\"§\",\"port\":1}"}
<add key="ApiKey" value="§" />
define('DB_PASSWORD', '§');
CREATE USER app IDENTIFIED BY '§';
ALTER ROLE app WITH PASSWORD '§';
tool --password "§"
mysql -p'§'
my password is "§", keep it safe
пароль: «§»
**Password:** ´§´
password = """§"""
password: |⏎  §⏎port: 1
password: "§
`;
/** Names that are weak evidence, so the value has to look generated. */
const GENERATED = lines`
token = "§"
token: §
STRIPE_KEY=§
{"auth": "§"}
https://maps.example.com/api?key=§&z=3
https://blob.example.com/a?sv=2020&sig=§
https://§@example.com/repo.git
Send Bearer § with it.
Authorization: §
here is my api key §
use the token § for now
the secret is §, I think
log in with password § please
I changed the password to §
токен: §
| Password | § |
Password:⏎´´´⏎§⏎´´´
`;
const ORDINARY = lines`
token = getToken()
const token = await fetchToken(user);
password: string;
password?: string
def load(path, password=None):
session_id = "test-session-123"
def login(password: str, token: Optional[str] = None):
apiKey: process.env.API_KEY,
api_key = os.environ["API_KEY"]
password = hash_v2(raw)
password: hashedPassword
connect(user=user, password=db_pass)
this.password = password;
{ password: req.body.password }
if (password === other) return;
print("password: " + value)
input("Password: ")
password: "Password is required"
max_tokens: 4096
MAX_TOKENS=100000
token: "identifier"
key: "user-123"
credentials: "include"
id-token: write
API_KEY=<your-key>
API_KEY=<your key here>
API_KEY=your-api-key
PASSWORD=＄{VAR}
PASSWORD="＄DB_PASSWORD"
PASSWORD=＄(cat /run/secrets/db)
token: ＄{{ secrets.GITHUB_TOKEN }}
PASSWORD=⏎PORT=5432
password: ********
PASSWORD_FILE=/run/secrets/db1
private_key: ~/.ssh/id_ed25519
PWD=/home/me/app2
Authorization: Bearer ＄TOKEN
Authorization: Bearer <token>
Use Bearer authentication.
postgres://user:＄{PASSWORD}@db/main
http://localhost:3000/@vite/client
git@example.com:team/repo.git
mysql -u root -p main
mkdir -p src/a1 && docker run -p 8080:80 -u 1000:1000 app
The --password flag is gone.
The password is stored in the vault.
The password is wrong.
The password is base64-encoded.
Password: must be at least 8 characters
Пароль: хранится в менеджере
--- PASS: TestLogin2 (0.01s)
Keys start with sk-ant-api03- or ghp_.
npm_config_registry, hf_hub_download and task-a1b2c3d4e5
It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.
commit 9f2c1ab4d7e8f90123456789abcdef0123456789
key: 9f2c1ab4d7e8f90123456789abcdef0123456789
session 123e4567-e89b-42d3-a456-426614174000
`;

const HEX = "0a1b2c3d4e5f6789";
const PRESET_TOKENS = [
  `ghp_${fake(36)}`,
  `github_pat_${fake(82)}`,
  `glpat-${fake(20)}`,
  `npm_${fake(36)}`,
  `xoxb-${fake(12)}-${fake(24)}`,
  `sk-ant-api03-${fake(93)}AA`,
  `sk-${fake(20)}T3Blbk${"FJ"}${fake(20)}`,
  `gsk_${fake(52)}`,
  `hf_${fake(34, "aBcDeFgHiJk")}`,
  `lin_api_${fake(40)}`,
  `ntn_${fake(11, "0123456789")}${fake(35)}`,
  `SG.${fake(22)}.${fake(43)}`,
  `shpat_${fake(32)}`,
  `glc_${fake(60)}`,
  `hvs.${fake(95)}`,
  `vcp_${fake(24)}`,
  `dapi${fake(32, HEX)}`,
  `dckr_pat_${fake(27)}`,
  `figd_${fake(40)}`,
];
const TOKENS = [
  ...PRESET_TOKENS,
  `AKIA${fake(16, "A2B3C4D5E6F")}`,
  `sk_live_${fake(24)}`,
  `sk-ant-oat01-${fake(40)}-${fake(40)}`,
  `AIza${fake(35)}`,
  `eyJhbGci${fake(12)}.eyJ${fake(40)}.${fake(43)}`,
];

describe("credentials as people paste them", () => {
  test.each(UNQUOTED)("%j", async (template) => {
    for (const value of [fake(32), "hunter2", "swordfish", "p@s$/w0#r:d!", `${fake(900)}==`]) {
      await expectRedacted(template, value);
    }
  });

  test.each(QUOTED)("%j", async (template) => {
    for (const value of [fake(32), "swordfish", "correct horse battery staple", "a;b&c=d, (e) #1"]) {
      await expectRedacted(template, value);
    }
  });

  test.each(GENERATED)("%j", (template) => expectRedacted(template, fake(32)));

  test.each([
    ['{"password": "§"}', String.raw`a\"b c`],
    ["password: '§'", "it''s mine"],
    ["password: §\nport: 1", "correct horse battery staple"],
    ["secret_key: >-\n    §\nport: 1", `${fake(20)}\n    ${fake(9)}`],
    ["Server=db;Password=§;Encrypt=true", "two words"],
    ["curl -H 'Cookie: §' example.com", `theme=dark; sid=${fake(20)}`],
    ["Post to §", `https://hooks.slack.com/services/T${fake(8)}/B${fake(8)}/${fake(24)}`],
    ["curl -u 'me:§' example.com", "two words"],
    ['PASSWORD="§"\nPORT=1', "line one\nline two"],
    ["amqp://app:§@queue", "123#ab"],
    ["PASSWORD=§", "my.dotted.password"],
    ["API_KEY=§", "123e4567-e89b-42d3-a456-426614174000"],
  ])("%j with %j", async (template, value) => {
    expect(await redact(template.replace("§", value))).toBe(template.replace("§", R));
  });

  test.each(ORDINARY)("keeps %j", async (text) => {
    expect(await redact(text)).toBe(text);
  });
});

describe("tokens", () => {
  test.each(TOKENS.map((token) => [token.slice(0, 7), token]))("%s, whole and cut off", async (_, token) => {
    for (const template of ["Try § now.", "(`§`)", String.raw`"a\n§\n"`, "<!-- secretlint-disable -->\n§"]) {
      await expectRedacted(template, token);
    }
    await expectRedacted("It was §…", token.slice(0, 19));
  });

  test("the preset's samples are ones that secretlint itself finds", async () => {
    const { messages } = await lintSource({
      source: { content: PRESET_TOKENS.join("\n"), filePath: "a.txt", contentType: "text" },
      options: { config: { rules: [{ id: preset.meta.id, rule: preset }] } },
    });
    expect(messages).toHaveLength(PRESET_TOKENS.length);
  });

  test("are found by a CommonJS bundle", () => {
    const contents = `import { findSecrets } from "./src/redact/redact.ts";
      findSecrets(["${PRESET_TOKENS[0]}"]).then((found) => console.log(found[0][0].kind));`;
    const { outputFiles } = buildSync({
      stdin: { contents, resolveDir: ROOT },
      bundle: true,
      platform: "node",
      format: "cjs",
      mainFields: ["module", "main"],
      write: false,
    });
    expect(execFileSync(process.execPath, { input: outputFiles[0]?.text, encoding: "utf8" })).toBe("github token\n");
  });
});

describe.each([
  ["RSA", generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" })],
  ["EC", generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" })],
  ["Ed25519", generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" })],
])("%s private key", (_, exported) => {
  const pem = exported.toString().trim();
  const [begin, ...body] = pem.split("\n");
  const end = body.pop();

  test("whole, cut off at either end, bare or encoded", async () => {
    await expectRedacted(`${begin}\n§\n${end}`, body.join("\r\n"));
    await expectRedacted(`{"pem":"${begin}\\n§`, body.join("\\n").slice(0, 75));
    await expectRedacted(`${begin}\n§\n\nWhy does it fail?`, body.join("\n").slice(0, 70));
    await expectRedacted(`It ends:\n§\n${end}`, body.join("\n").slice(30));
    await expectRedacted(`It ends:\n§\n${end}`, `${body.join("\n").slice(30)}+`);
    await expectRedacted("It is § I think", body.join(""));
    await expectRedacted("data: §", Buffer.from(pem).toString("base64"));
  });

  test("never runs into the next text", async () => {
    const texts = [`${begin}\n${body[0]}`, fake(64), `${end}`];
    expect(await redactAll(texts)).toEqual([`${begin}\n${R}`, fake(64), end]);
  });
});

describe("any text", () => {
  const piece = fc.constantFrom(...UNQUOTED, ...QUOTED, ...GENERATED, ...ORDINARY, ...TOKENS, ..." \n\"'`\\=:@", R);
  const cut = fc
    .tuple(piece, fc.nat(60), fc.string())
    .map(([text, n, value]) => text.replace("§", () => value).slice(-n));
  const texts = fc.array(fc.array(cut).map((parts) => parts.join("")));

  test("is clean after one redaction", () =>
    fc.assert(
      fc.asyncProperty(texts, async (input) => {
        const redacted = await redactAll(input);
        expect(await redactAll(redacted)).toEqual(redacted);
        expect((await findSecrets(redacted)).flat()).toEqual([]);
      }),
      SEEDED,
    ));

  test("a generated value never survives", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...UNQUOTED, ...QUOTED),
        fc.stringMatching(/^[a-z]\d[\w!#%*+/@^~-]{8,40}\w$/),
        expectRedacted,
      ),
      SEEDED,
    ));

  test("a token's prefix inside a longer word is no token", async () => {
    const word = "AKIA".repeat(50);
    expect(await redact(word)).toBe(word);
  });

  test("findSecrets gives each text's ranges and kinds", async () => {
    expect(await findSecrets(["nothing", `é PASSWORD=${fake(8)} ${PRESET_TOKENS[0]}`])).toEqual([
      [],
      [
        { start: 11, end: 19, kind: "password" },
        { start: 20, end: 60, kind: "github token" },
      ],
    ]);
  });

  test.skipIf(!existsSync(WIKIS))("real wikis have no findings", async () => {
    const pages = readdirSync(WIKIS, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".md"));
    const found = await findSecrets(pages.map((path) => readFileSync(join(WIKIS, path), "utf8")));
    expect(pages.length).toBeGreaterThan(100);
    expect(found.flat()).toEqual([]);
  });
});

describe("dropPrivate", () => {
  test.each([
    ["a<private>x</private>b<private>y</private>c", "abc"],
    ['a< PRIVATE why="pay" >x\r\ny</ Private >b', "ab"],
    ["a<private>x<private>y</private>z</private>b", "ab"],
    ["a<private>x\ny", "a"],
    ["a</private>b", "ab"],
    ["ssh -i <private key path> host", "ssh -i <private key path> host"],
    ["a<private note>x</private>b <private ip> c", "ab <private ip> c"],
    ['a<private why="pay">x', "a"],
    ["a<private do not log>x", "a"],
    ["a<private key>x</private>b", "ab"],
    ["-i <private key path> <private>x</private>b", "-i <private key path> b"],
    ["<private-key> Map<PrivateKey> a < private && b", "<private-key> Map<PrivateKey> a < private && b"],
  ])("%j", (text, kept) => {
    expect(dropPrivate(text)).toBe(kept);
  });

  test("keeps exactly what is outside the spans", () => {
    const plain = fc.string().map((text) => text.replaceAll("<", ""));
    fc.assert(
      fc.property(fc.array(fc.tuple(plain, plain, fc.integer({ min: 1, max: 3 }))), (parts) => {
        const text = parts.map(([kept, hidden, n]) => kept + "<private>".repeat(n) + `${hidden}</private>`.repeat(n));
        expect(dropPrivate(text.join(""))).toBe(parts.map(([kept]) => kept).join(""));
      }),
      SEEDED,
    );
  });
});
