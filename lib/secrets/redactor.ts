import { textOfBase64 } from '@/lib/base/json/base64';
import { type JsonNode, readJson } from '@/lib/base/json/node';
import { encode } from '@/lib/base/json/utf8';
import { COMPRESSED_BODY } from './compressed';
import { declaredSecretName } from './declared';
import { findSecrets, isSecretMember } from './find';
import { KnownValues } from './known';
import { labelOf, MASK, maskFor, type SecretList, type Secrets, standsAlone } from './mask';
import { holdsSecretName } from './names';
import { type MaskRules, OwnRules } from './own-rules';
import { ANY_SHAPE, PRIVATE_KEY } from './shapes';
import { spliceChildren } from './splice';
import { isSwitchedOff, type MaskKind, Tally } from './tally';
import { cookiesIn, isOrdinary, isPlaceholder } from './values';

export interface RedactOptions extends MaskRules {
  /** The names of the masks that the user has switched off, or `all`. */
  unmask?: string[];
}

/** A secret value, and why it is one. It can be passed to another thread's Redactor. */
export interface Secret {
  kind: MaskKind;
  name: string;
  value: string;
}

interface Span {
  start: number;
  end: number;
  /** Missing for a mask that was there already. */
  reason?: Pick<Secret, 'kind' | 'name'>;
}

/** The members that make a message what it is. A password that is a common word is not looked for in them. */
const STRUCTURAL = new Set(['jsonrpc', 'id', 'method', 'type', 'role', 'event', 'protocolVersion', 'mimeType']);
/** How 2026-07-28 has a value travel in a header where it is not plain ASCII. */
const IN_BASE64 = /=\?base64\?([A-Za-z\d+/=]+)\?=/g;
const OTHER_HINTS = /hook|"(iss|sub|claims)\\*"|=\?base64\?|\\u00[2-7]|\\\//i;
export const JWT_CLAIMS = 'jwt-claims';
const CLAIMS = { kind: 'shape', name: JWT_CLAIMS } as const;
/** A line of a private key, as stderr has it. */
const KEY_LINE = /^\s*[A-Za-z\d+/]{16,}={0,2}\s*$/;

const JOINED = new RegExp(`${MASK.source}[\\w.-]`);
const MAX_PASSES = 4;

/** A shorter start of a secret gives little away, and may be an ordinary word. No message quotes a longer one. */
const MIN_CUT_CHARS = 6;
const MAX_CUT_CHARS = 2000;

/** These say what a token is good for, which is what a reader debugs, and not whose it is. */
const PUBLIC_CLAIMS = new Set(['iss', 'aud', 'exp', 'iat', 'nbf', 'scope']);

function isClaims(name: string, children: JsonNode[]): boolean {
  const has = (...keys: string[]): boolean => children.some(({ key = '' }) => keys.includes(key));
  return name === 'claims' ? has('iss', 'sub', 'exp', 'aud') : has('iss', 'sub') && has('exp', 'iat', 'aud');
}

/**
 * Masks what is probably a credential in anything that is to be shared. A copy of a secret can come before the place
 * that gives it away, so `learn` all the texts first, and then `redact` each.
 */
export class Redactor {
  readonly tally = new Tally();
  private readonly values: Secret[] = [];
  private readonly known = new KnownValues<Secret>();
  /** The secrets by their first characters. */
  private readonly starts = new Map<string, Secret[]>();
  private readonly followed = new Map<Secrets, number>();
  private readonly rules: OwnRules;
  private readonly unmask: string[];
  private isLearning = false;
  private isInPrivateKey = false;

  constructor(options: RedactOptions = {}, secrets: Secret[] = []) {
    this.rules = new OwnRules(options);
    this.unmask = options.unmask ?? [];
    for (const secret of secrets) this.add(secret);
  }

  /** Every secret that the redactor has been given or has found. */
  get secrets(): Secret[] {
    this.catchUp();
    return this.values;
  }

  know(secrets: SecretList): this {
    for (const [name, value] of secrets) this.add({ kind: 'known', name, value });
    return this;
  }

  /** As `know`, for secrets that are still being added to, such as the tokens of a sign-in. */
  follow(secrets: Secrets): void {
    this.followed.set(secrets, 0);
  }

  add(secret: Secret): Secret {
    const before = this.known.get(secret.value);
    if (before) return before;
    this.values.push(secret);
    this.known.add(secret.value, secret);
    if (secret.value.length > MIN_CUT_CHARS && !isOrdinary(secret.value)) {
      const start = secret.value.slice(0, MIN_CUT_CHARS);
      const alike = this.starts.get(start) ?? [];
      alike.push(secret);
      this.starts.set(start, alike);
    }
    const payload = /^eyJ[\w-]+\.(eyJ[\w-]+)\./.exec(secret.value)?.[1];
    const claims = payload && textOfBase64(payload);
    if (claims) this.add({ ...CLAIMS, value: claims });
    if (/cookie/i.test(secret.name)) for (const [, value] of cookiesIn(secret.value)) this.add({ ...secret, value });
    return secret;
  }

  learn(text: string): void {
    this.catchUp();
    if (!this.mayRevealSecret(text)) return;
    this.isLearning = true;
    try {
      this.inDocument(text);
    } finally {
      this.isLearning = false;
    }
  }

  /** JSON stays JSON, and what is not masked stays as it was written. */
  redact(text: string): string {
    this.catchUp();
    let holdsKnown = !this.known.isEmpty && text.includes('\\');
    if (!holdsKnown) this.known.scan(text, () => (holdsKnown = true));
    return holdsKnown || this.mayRevealSecret(text) ? this.inDocument(text) : text;
  }

  /** As `redact`, for a message that may quote only the start of a known secret, and then an ellipsis. */
  redactClipped(text: string): string {
    const masked = this.redact(text);
    if (this.starts.size === 0 || !masked.includes('…')) return masked;
    const pieces = masked.split('…');
    return pieces.map((piece, index) => (index < pieces.length - 1 ? this.withoutCutSecret(piece) : piece)).join('…');
  }

  /** Learns from a text and redacts it, for a text that is shared by itself. */
  learnAndRedact(text: string): string {
    this.learn(text);
    return this.redact(text);
  }

  /** Redacts one JSON value. If it is a member, its key can mark it as a secret. */
  redactValue(node: JsonNode): string {
    return this.inValue(node, node.key ?? '', false) ?? node.text;
  }

  private withoutCutSecret(text: string): string {
    for (let at = Math.max(0, text.length - MAX_CUT_CHARS); at <= text.length - MIN_CUT_CHARS; at++) {
      const candidates = this.starts.get(text.slice(at, at + MIN_CUT_CHARS));
      const secret = candidates?.find(({ value }) => value.startsWith(text.slice(at)));
      const mask = secret && this.maskOf(secret);
      if (mask) return text.slice(0, at) + mask;
    }
    return text;
  }

  private catchUp(): void {
    for (const [secrets, size] of this.followed) {
      if (secrets.size > size) this.know(secrets);
      this.followed.set(secrets, secrets.size);
    }
  }

  private mayRevealSecret(text: string): boolean {
    return (
      this.isInPrivateKey ||
      !this.rules.isEmpty ||
      text.includes(COMPRESSED_BODY) ||
      holdsSecretName(text) ||
      OTHER_HINTS.test(text) ||
      ANY_SHAPE.test(text)
    );
  }

  /** Counts the mask and returns it, unless it is switched off. */
  private maskOf({ kind, name }: Pick<Secret, 'kind' | 'name'>): string | undefined {
    const label = labelOf(name);
    const off = isSwitchedOff(this.unmask, label) || undefined;
    if (!this.isLearning) this.tally.add({ kind, name: label, count: 1, off });
    return off ? undefined : maskFor(label);
  }

  private inDocument(text: string, name = '', masksWords = true): string {
    const root = /^\s*[[{]/.test(text) ? readJson(encode(text)) : undefined;
    if (!root) return this.inText(text, name, masksWords);
    const masked = this.inValue(root, name, false);
    return masked === undefined ? text : text.replace(text.trim(), () => masked);
  }

  private inValue(node: JsonNode, name: string, isClaim: boolean): string | undefined {
    if (node.key === COMPRESSED_BODY && node.string && !isPlaceholder(node.string)) {
      const mask = this.maskOf({ kind: 'name', name: COMPRESSED_BODY });
      return mask && JSON.stringify(mask);
    }
    if (this.rules.hasKey(node.key)) {
      const reason = { kind: 'rule', name: node.key } as const;
      if (node.string && !isOrdinary(node.string)) this.add({ ...reason, value: node.string });
      const mask = this.maskOf(reason);
      if (mask) return JSON.stringify(mask);
    }
    if (node.isContainer) return this.inContainer(node, name, isClaim);
    const value = node.string ?? node.text;
    const isData = node.type === 'string' || node.type === 'number';
    const claim = isClaim && isData && !isPlaceholder(value) ? this.maskOf(CLAIMS) : undefined;
    if (claim) return JSON.stringify(claim);
    const declared = declaredSecretName(node);
    const masked = this.inScalar(value, declared ?? name, node.type === 'string', declared !== undefined);
    return masked === value ? undefined : JSON.stringify(masked);
  }

  private inContainer(node: JsonNode, name: string, isClaim: boolean): string | undefined {
    const children = node.findChildren();
    const holdsClaims =
      isClaim || isClaims(name, children) || (node.size < 4000 && this.known.get(node.text)?.name === CLAIMS.name);
    // Lists of variables and headers are often written as {"name": "API_KEY", "value": "…"}.
    const nameOf = ({ key = name }: JsonNode): string =>
      (/^value$/i.test(key) && children.find((other) => /^(name|key)$/i.test(other.key ?? ''))?.string) || key;
    return spliceChildren(
      node,
      children,
      (child) => this.inValue(child, nameOf(child), holdsClaims && !PUBLIC_CLAIMS.has(child.key ?? '')),
      (key) => this.inText(key, '', false),
    );
  }

  private inScalar(value: string, name: string, isString: boolean, isDeclared: boolean): string {
    const scheme = /^(Bearer|Basic|Token) /.exec(value)?.[0] ?? '';
    const secret = value.slice(scheme.length).trim();
    if (secret && (isDeclared || isSecretMember(name, secret)) && !/^\s*[[{]\s*"/.test(value)) {
      const mask = this.maskOf(this.add({ kind: 'name', name, value: secret }));
      return mask ? value.replace(secret, mask) : value;
    }
    if (isString) return this.inDocument(value, name, !STRUCTURAL.has(name));
    const known = STRUCTURAL.has(name) ? undefined : this.known.get(value);
    return (known && this.maskOf(known)) ?? this.inText(value, name, false);
  }

  private spansIn(text: string, name: string, masksWords: boolean): Span[] {
    const spans: Span[] = [];
    if (this.isInPrivateKey && KEY_LINE.test(text)) this.add({ kind: 'shape', name: PRIVATE_KEY, value: text.trim() });
    else this.isInPrivateKey &&= !text.includes('-----END');
    for (const { start, end, ...found } of findSecrets(text, name)) {
      const value = text.slice(start, end);
      if (found.name === PRIVATE_KEY && !value.includes('-----END')) this.isInPrivateKey = true;
      spans.push({ start, end, reason: this.add({ ...found, value }) });
    }
    for (const { start, end, name: rule } of this.rules.find(text))
      spans.push({ start, end, reason: { kind: 'rule', name: rule } });
    for (const { 0: whole, 1: base64 = '', index } of text.includes('=?base64?') ? text.matchAll(IN_BASE64) : []) {
      const reason = this.spansIn(textOfBase64(base64) ?? '', '', true)[0]?.reason;
      if (reason) spans.push({ start: index, end: index + whole.length, reason });
    }
    if (this.isLearning) return spans;
    this.known.scan(text, (start, end, reason) => {
      if (!isOrdinary(reason.value) || (masksWords && standsAlone(text, start, end)))
        spans.push({ start, end, reason });
    });
    return spans;
  }

  private inText(text: string, name: string, masksWords: boolean): string {
    let masked = this.withMasks(text, this.spansIn(text, name, masksWords));
    // A mask ends a word, so what was joined to its secret may turn out to be a name.
    for (let before = text, passes = 1; masked !== before && passes < MAX_PASSES && JOINED.test(masked); passes++) {
      before = masked;
      const spans = this.spansIn(masked, name, masksWords);
      // What is switched off has been counted.
      const isOn = ({ reason }: Span): boolean => !isSwitchedOff(this.unmask, labelOf(reason?.name ?? ''));
      masked = this.withMasks(masked, spans.filter(isOn));
    }
    return masked;
  }

  private withMasks(text: string, spans: Span[]): string {
    if (spans.length === 0 || this.isLearning) return text;
    for (const { 0: mask, index } of text.matchAll(MASK)) spans.unshift({ start: index, end: index + mask.length });
    let masked = '';
    let at = 0;
    let counted: Span | undefined;
    for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const { start, end, reason } = span;
      if (end <= at || (start === counted?.start && reason === counted.reason)) continue;
      counted = span;
      const mask = reason ? this.maskOf(reason) : text.slice(start, end);
      if (mask === undefined) continue;
      masked += text.slice(at, Math.max(at, start)) + mask;
      at = end;
    }
    return masked + text.slice(at);
  }
}
