import { expect, test } from "vitest";
import { isSecretFile } from "../../src/redact/secret-files.ts";

const SECRET = `.env app/.env.local .envrc prod.env .dev.vars .npmrc _netrc .git-credentials .aws/config id_ed25519
config/secrets.yml Secrets.YAML secrets.yml.erb app.secrets.json secrets/prod.yaml secrets/db credentials
credentials.json client_secret_42.json service-account.json prod.tfvars a.auto.tfvars.json terraform.tfstate site.pem
.flaskenv api/local.settings.json .yarnrc.yml`;
const OPEN = `src/secrets.ts src/secrets/read.go docs/credentials.md src/env.ts main.tf package.json secretary.json
src/id_generator.py`;

test.each(SECRET.split(/\s/))("%s is all secrets", (file) => expect(isSecretFile(file)).toBe(true));
test.each(OPEN.split(/\s/))("%s is not", (file) => expect(isSecretFile(file)).toBe(false));
