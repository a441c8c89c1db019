// Files that are all secrets, whether or not redaction would know their values. None of their text goes to a model.

/** Data and shell. Source code such as `secrets.ts` handles secrets, and is only redacted. */
const DATA = "json5?|jsonc|ya?ml|toml|ini|cfg|conf|config|properties|xml|plist|txt|csv|sh|enc|db";
/** As in `secrets.yml.example`. */
const SUFFIXES = String.raw`(?:\.[\w-]+)*`;
const SECRET_WORD =
  "secrets?|credentials?|creds|passwords?|passwd|vault|(?:api|access|private)[-_]?keys?|service[-_]?account(?:key)?";

const SECRET_FILES = [
  // .env.local, .envrc, prod.env, .dev.vars
  /(?:^|\/)(?:\.env(?:rc)?(?:[._-][^/]*)?|\.flaskenv|local\.settings\.json|\.dev\.vars[^/]*)$|\.env(?:rc)?$/i,
  // What tools keep their logins in.
  /(?:^|\/)(?:[._]netrc|\.(?:npmrc|yarnrc(?:\.yml)?|pypirc|pgpass|htpasswd|s3cfg|boto|dockercfg|my\.cnf|vault[-_]\w+)|kubeconfig|auth\.json|id_\w+)$/i,
  /(?:^|\/)(?:\.(?:ssh|aws|kube|gnupg)\/|\.docker\/config\.json$)/i,
  // Keys, and Terraform's values.
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|kubeconfig|secrets?)$|\.tf(?:vars|state)(?:\.[^/]*)?$/i,
  // secrets.yml, client_secret_42.json, .git-credentials, secrets/prod.yaml
  new RegExp(`(?:^|[/._-])(?:${SECRET_WORD})(?:$|(?:[/._-].*)?\\.(?:${DATA})${SUFFIXES}$|/[^/.]*$)`, "i"),
];

/** `file` is a path with forward slashes. */
export function isSecretFile(file: string): boolean {
  return SECRET_FILES.some((pattern) => pattern.test(file));
}
