// Secrets that are known by their place: in a column, below a label, after a user's name, or in a command.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { recognise } from "../../src/agents/table.ts";
import { findSecrets } from "../../src/redact/redact.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { expectRedacted, fake, lines, redact } from "../support/redact.ts";

/** The place leaves no doubt, so a plain word goes too. */
const CERTAIN = lines`
db.example.com:5432:shop:app:§
*:*:*:postgres:§
localhost:5432:*:app:§⏎10.0.0.2:6432:shop:ro:§
echo "db:5432:shop:app:§" >> ~/.pgpass
username,password⏎alice,§⏎bob,§
User name,Password,Console sign-in URL⏎alice,§,https://example.com/console
"name","url","login_password"⏎"Shop, staging","https://example.com","§"
user,password,⏎alice,§,⏎⏎bob,§,⏎,,⏎carol,§,
user,password⏎alice,§⏎Thanks, again
user,password⏎alice,§⏎⏎password,host⏎§,db1
user;pwd;role⏎alice;§;admin
user⇥password⏎alice⇥§
Логин,Пароль⏎alice,§
| User | Password | Role |⏎|---|---|---|⏎| alice | § | admin |⏎| bob | ´§´ | dev |
| Env | **DB password** |⏎| :-- | --: |⏎| staging | § |
 id | email | password⏎----+-------+---------⏎  1 | a@example.com | §⏎(1 row)
+------+----------+⏎| user | password |⏎+------+----------+⏎| root | § |⏎+------+----------+
│ user │ password │⏎├──────┼──────────┤⏎│ root │ § │
USER     PASSWORD     HOST⏎alice    §     db1
| Setting | Value |⏎|---|---|⏎| User | alice |⏎| Password | § |
<table><tr><th>User</th><th>Password</th></tr><tr><td>alice</td><td>§</td></tr><tr><td>bob</td><td><code>§</code></td></tr></table>
<TR>⏎  <TD class="a">Password</TD><TD>Host</TD>⏎</TR>⏎<TR>⏎  <TD> § </TD><TD>db1</TD>⏎</TR>
<table><tr><th>User</th><td>alice</td></tr><tr><th>Password</th><td>§</td></tr></table>
INSERT INTO users (email, password, role) VALUES ('a@example.com', '§', 'admin'), ('b@example.com', '§', 'dev');
Password:⏎§
Username⏎alice⏎Password⏎§
**Admin password**⏎⏎§
Password for the staging database:⏎  §
Пароль:⏎§
The admin password is:⏎§
Password:⏎- §
neo4j.auth.basic('neo4j', '§')
vercel env add DEPLOY production <<< §
pulumi config set --secret db §
net user bob § /add
http -a bob:§ example.com
zip -P § a.zip b
sqlplus scott/§@orcl
ALTER USER bob PASSWORD '§';
log in with admin / §
Log in with ´admin@example.com´ / ´§´ and look at the cart.
you can sign in to the dashboard as alice / §
login: admin / §
The credentials are admin / §.
creds: admin:§
username admin and password §
Log in as alice with password §
requests.get(url, auth=("admin", "§"))
session.auth = ('admin', '§')
auth: ["admin", "§"]
HTTPBasicAuth(user, "§")
req.SetBasicAuth("admin", "§")
new NetworkCredential("admin", "§")
smtp.login("me@example.com", "§")
DriverManager.getConnection(url, "app", "§")
source.setPassword("§");
jwt.sign(payload, "§")
gh secret set DEPLOY --body §
gh secret set DEPLOY -R team/shop -b "§"
gh secret set DEPLOY --body='§'
echo "§" | gh secret set DEPLOY
echo -n § | docker login -u me --password-stdin
printf '%s' '§' | npx wrangler secret put DEPLOY
gh secret set DEPLOY <<< "§"
echo 'alice:§' | sudo chpasswd
kubectl create secret generic db --from-literal=dsn=§ --from-literal=other='§'
aws secretsmanager create-secret --name db --secret-string '§'
aws ssm put-parameter --name /db --value "§" --type SecureString
az keyvault secret set --vault-name v --name db --value §
aws configure set aws_secret_access_key §
dotnet user-secrets set "Db:Main" "§"
fly secrets set DEPLOY=§ OTHER=§
vault kv put secret/db value=§
htpasswd -bc .htpasswd alice §
openssl pkcs12 -in a.p12 -passin pass:§
keytool -list -storepass §
ldapsearch -D cn=admin -w § -b dc=example
ConvertTo-SecureString "§" -AsPlainText -Force
＄p = ConvertTo-SecureString -String '§' -AsPlainText -Force
convertto-securestring -AsPlainText -Force "§"
"§" | ConvertTo-SecureString -AsPlainText -Force
`;
/** The value has to look generated. */
const LIKELY = lines`
Access key ID,Secret access key⏎none,§
| Service | Token |⏎|---|---|⏎| CI | § |
API key⏎§
Client secret:⏎⏎§
### Access token⏎´´´⏎§⏎´´´
log in with admin/§
sign in as alice with §
use admin / § to log in
зайди под admin / §
vault login §
Use admin / § for the staging site
Your API key:⏎§ (keep it safe)
`;
const ORDINARY = lines`
token: color-primary-500
token = "spacing-4"
The design token is ´gray-900´.
The token for borders is blue500.
Use the token --color-blue-600 for links.
token: colors.brand.500
token: ´font-size-2xl´
the token is surface2
"token": "＄carbon-gray-10"
token: heading-h1-bold
DESIGN_TOKEN=color-primary-500
| Token | Value |⏎|---|---|⏎| color-red-500 | #ef4444 |⏎| radius-2xl | 16px |
| Key | Action |⏎|---|---|⏎| ctrl+F12 | Open |
The API key: X-Api-Key header, not the query.
The header for the API key is ´X-Api-Key´.
api_key: "X-API-Key"
The token is X-Amz-Content-Sha256.
Auth: X-Hub-Signature-256
Send X-Api-Key: with every call.
The ´X-Api-Key:´ header and the ´Authorization: Bearer´ header are both read.
Set the Authorization: Bearer header.
We use Authorization: Basic auth for that.
X-Auth-Token: header is required
The secret is ´Stripe-Signature´, checked on every call.
access token: Authorization header
log in with Google / GitHub
Sign in with email / password.
log in with SSO / OAuth2
login with username/password
sign in with Apple / Microsoft accounts
login / logout / signup
login with redirect / callback handling
log in as admin / user to compare
connect with retry / backoff
account: create / update / delete
passport.authenticate("jwt", "x")
token: z-modal-100
the secret is Content-MD5
login: src/auth/login2.ts
credentials: include / omit
Log in with NAME / PASSWORD
sign in as admin with 2FA
user and password fields are required
| Field | Type |⏎|---|---|⏎| password | string |⏎| token | varchar(255) |
| Field | Notes |⏎|---|---|⏎| password | hashed with bcrypt |
| Password | Strength |⏎|---|---|⏎| too short | weak |
| User | Password |⏎|---|---|⏎| alice | (see vault) |⏎| bob | - |
id,password_changed_at⏎1,2026-01-01
id,input_tokens⏎1,123456
email,⏎password,⏎remember,
const { email, password } = body;⏎const { a, b } = c;
  email, password,⏎  name, role,
Username⏎Password⏎Submit
Email⏎Password⏎Forgot your password?
## Password⏎⏎Hashed with argon2id.
import password⏎import os
Tokens⏎spacing4
12:30:45:123:done
fe80:1234:5678:9abc:def0
src/a.ts:12:5:error:missing
aa:11:22:33:44:55
auth=(user, password)
auth=("admin", os.environ["PASSWORD"])
auth=("user", "<password>")
auth: ["jwt", "session"]
login("button", { name })
gh secret set DEPLOY --body "＄DEPLOY"
gh secret set DEPLOY < key.pem
echo "＄TOKEN" | docker login --password-stdin
gh pr create --body "Fixes it"
gh variable set REGION --body eu-west-1
kubectl create configmap app --from-literal=mode=fast
aws ssm put-parameter --name /region --value eu-west-1 --type String
aws secretsmanager create-secret --secret-string file://db.json
ConvertTo-SecureString ＄plain -AsPlainText -Force
ConvertTo-SecureString turns text into a secure string.
`;

test.each(CERTAIN)("%j", async (template) => {
  for (const value of [fake(32), "hunter2", "swordfish", "Tr0ub4dor&3", "Summer-2026!x", "x-wing42"]) {
    await expectRedacted(template, value);
  }
});

test.each(LIKELY)("%j", async (template) => {
  for (const value of [fake(32), "Tr0ub4dor&3"]) await expectRedacted(template, value);
});

test.each(["user/pass: admin/§", "Логин и пароль: admin / §"])("%j may lose the name too", async (template) => {
  expect(await redact(template.replace("§", "swordfish"))).not.toContain("swordfish");
});

test.each(ORDINARY)("keeps %j", async (text) => {
  expect(await redact(text)).toBe(text);
});

test("any mix of such texts is clean after one redaction", () => {
  const piece = fc.tuple(
    fc.constantFrom(...CERTAIN, ...LIKELY, ...ORDINARY),
    fc.string(),
    fc.constantFrom("\n", " ", ""),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const once = await redact(pieces.map(([text, value, gap]) => text.replaceAll("§", () => value) + gap).join(""));
      expect(await redact(once)).toBe(once);
    }),
    { numRuns: 300 },
  );
});

test.skipIf(!HAS_DATA)("the dialogue of real transcripts has no findings", async () => {
  const files = fs
    .readdirSync(DATA, { recursive: true })
    .filter((name) => /^(transcripts|agents).*\.jsonl$/.test(name));
  const texts = files
    .map((name) => path.join(DATA, name))
    .flatMap((file) => recognise(file)?.reader.read(file, undefined, true).messages ?? [])
    .map(({ text }) => text);
  expect(texts.join("").length).toBeGreaterThan(100_000);
  expect((await findSecrets(texts)).flat()).toEqual([]);
});
