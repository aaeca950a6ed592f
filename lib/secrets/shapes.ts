export interface Shape {
  /** The name in its mask. */
  name: string;
  /** For a sentence: "a GitHub token". */
  title: string;
  /** The secret is the first group, or else the whole match. Every repeat is bounded or cannot backtrack. */
  pattern: RegExp;
}

const shape = (name: string, title: string, pattern: RegExp): Shape => ({
  name,
  title,
  pattern: new RegExp(pattern.source, 'gd'),
});

export const PRIVATE_KEY = 'private-key';
export const URL_PASSWORD = 'url-password';
export const MYSQL_PASSWORD = 'mysql-password';
export const MYSQL_CLIENT = /\b(?:mysql|mariadb)(?:-?(?:dump|admin|import|check|show|sh))?(?:\.exe)?/;

/**
 * The rest of a word in a shell command, as a group. `before` matches what stands between the word's quote, if it has
 * one, and this rest. A variable or a placeholder is no password.
 */
function restOfShellWord(before: string, least: number): string {
  const run = (excluded: string): string => String.raw`(?:(?!\[masked:)[^${excluded}]){${least},128}`;
  const quoted = `(?<='${before})${run(String.raw`'\n`)}(?=')|(?<="${before})(?!\\$)${run(String.raw`"\\\n`)}(?=\\\\?")`;
  return `(${quoted}|(?![$<[])${run(String.raw`\s'"\\<;|`)})`;
}

const CURL_USER = String.raw`[\w.@-]{1,64}:`;

/** Text that is a credential whatever it is called. */
export const SHAPES: Shape[] = [
  shape(
    PRIVATE_KEY,
    'a private key',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=\s\\:,-]{0,16000}?-----END [A-Z ]{0,40}-----|[A-Za-z\d+/=\r\n\\]{0,16000})/,
  ),
  shape('aws-key', 'an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z\d]{9}EXAMPLE)[A-Z\d]{16}\b/),
  shape('github-token', 'a GitHub token', /\b(?:gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{40,255})/),
  shape('slack-token', 'a Slack token', /\b(?:xox[abcdeprs]|xapp)-\d[\w%-]{20,255}/),
  shape('google-key', 'a Google API key', /\b(?:AIza[\w-]{35}|ya29\.[\w.-]{30,2000}|GOCSPX-[\w-]{28})/),
  shape(
    'api-key',
    'an API key',
    /\b(?:sk-(?=[\w-]{0,40}\d)(?:(?=[\w-]{0,40}[A-Z])[\w-]{32,255}|[a-f\d]{32,64}\b)|[sr]k_(?:live|test)_\w{20,255}|SG\.[\w-]{22}\.[\w-]{43}|pat[A-Za-z\d]{14}\.[a-f\d]{64})/,
  ),
  shape(
    'api-key',
    'an API key',
    /\b(?:glpat-|ntn_|hf_|npm_|pypi-|tvly-|pplx-|xai-|gsk_|r8_|figd_|lin_api_|sbp_|sb_secret_|squ_|glsa_|dop_v1_|shpat_|whsec_|sntry[su]_|ATATT|apify_api_|ctx7sk-)(?=[\w-]{0,30}\d)(?![a-z]+[_-][a-z]+[_-])[\w=-]{20,400}/,
  ),
  shape('jwt', 'a signed token (JWT)', /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{5,16000}\.[\w-]{0,2000}/),
  shape(
    'webhook',
    'a webhook address',
    /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks|\.webhook\.office\.com\/webhookb2|hooks\.zapier\.com\/hooks\/catch|\/open-apis\/bot\/v2\/hook|maker\.ifttt\.com\/trigger)\/((?=[\w/@-]{0,60}\d)[\w/@-]{12,400})/,
  ),
  shape('telegram-token', 'a Telegram bot token', /(?:\b|(?<=\/bot))\d{8,10}:AA[\w-]{33}/),
  shape('bearer-token', 'a bearer token', /\bBearer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{20,8000}=*)/),
  shape(
    URL_PASSWORD,
    'a password in a URL',
    /:\/\/[^\s:/@"'[]{0,64}:(?!(?:pass(?:word)?|PASSWORD|secret|pwd)@|[[<$*{])([^\s/"]{1,256})@(?=[\w[])/,
  ),
  shape(
    'dsn-password',
    'a password in a connection string',
    /@(?:tcp|unix)\((?<=(?<![\w/:])[\w.-]{1,64}:([^\s"[]{1,128})@\w+\()/,
  ),
  // These two start at their rare text and look back, since a pattern that starts at any word is slow.
  shape(
    'dsn-password',
    'a password in a connection string',
    /:1521\b(?<=(?<![\w/@.-])\w{1,64}\/([^\s"/@[]{1,128})@(?:\/\/)?[\w.-]{1,255}:1521)/,
  ),
  shape(
    'curl-password',
    'a password in a command',
    new RegExp(String.raw`\bcurl [^\n]{0,200}?(?:-u|--user) (?:\\?['"])?${CURL_USER}${restOfShellWord(CURL_USER, 6)}`),
  ),
  // MySQL's clients take `-pPASSWORD`. Elsewhere `-p` is a port or a package, as in `--name mysql -p3306:3306`.
  shape(
    MYSQL_PASSWORD,
    'a password in a command',
    new RegExp(
      `${MYSQL_CLIENT.source} (?<!name \\w+ )(?:[^\\s|;&]{1,100} ){0,12}?-p(?:\\\\?['"])?(?!\\d+:\\d)${restOfShellWord('', 1)}`,
    ),
  ),
  shape('url-token', 'a token in a URL', /:\/\/((?=[\w-]{0,30}\d)[\w-]{24,255})@(?=[\w[])/),
];

/** Matches wherever any shape does. */
export const ANY_SHAPE = new RegExp(SHAPES.map(({ pattern }) => pattern.source).join('|'));
