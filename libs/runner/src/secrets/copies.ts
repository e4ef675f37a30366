// Finds a text under any stack of the encodings that vendors' protocols use, with no knowledge of the format around it.

/**
 * Takes bytes as Latin-1, and changes only letters and digits, into letters and digits. None of these encodings then
 * changes its length, so a change is written back in place, and sizes, ranges and line breaks stay right.
 */
export type Rewrite = (text: string) => string;

interface Escape {
  readonly pattern: RegExp;
  decode(token: string): string;
  /** The token, saying something else. */
  encode(token: string, text: string): string;
}

export const SHORTEST_COPY = 12;
const MAX_DEPTH = 5;
/** Bytes that were decoded wrongly have next to none of these, so no more work is spent on them. */
const TEXT = new RegExp(`[\\0\\t\\n\\r -~]{${SHORTEST_COPY}}[\\0\\t\\n\\r -~]*`, 'g');
const WRAPPED_BASE64 = /[\w+/\r\n-]{16}[\w+/\r\n-]*/g;
const LINE = /[^\r\n]+/g;
const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

const fromHex = (digits: string): string => String.fromCharCode(Math.min(parseInt(digits, 16), 255));
const withHex = (token: string, letter: string): string =>
  token.slice(0, -2) + letter.charCodeAt(0).toString(16).toUpperCase();
const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString('latin1');

/** Leaves alone what has not changed, so that either alphabet and any padding stay. */
function withBase64(encoded: string, text: string): string {
  const [before, after] = [fromBase64(encoded), text].map((each) => Buffer.from(btoa(each))) as [
    Buffer,
    Buffer,
  ];
  const written = Buffer.from(encoded, 'latin1');
  for (let at = 0; at < written.length; at++) if (after[at] !== before[at]) written[at] = after[at] as number;
  return written.toString('latin1');
}

const UTF16: Escape = { pattern: /\0+/g, decode: () => '', encode: (token) => token };
const PERCENT: Escape = {
  pattern: /%[\da-f]{2}/gi,
  decode: (token) => fromHex(token.slice(1)),
  encode: withHex,
};
const JSON_STRING: Escape = {
  pattern: /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g,
  decode: (token) =>
    token.length > 2 ? fromHex(token.slice(2)) : (CONTROLS[token.slice(1)] ?? token.slice(1)),
  encode: withHex,
};
/** A long header is cut into encoded words (RFC 2047) or numbered parameters (RFC 2231). */
const MAIL_HEADER: Escape = {
  pattern: /=\?[\w-]{1,40}\?[bq]\?[^?\s]*\?=(?:\s+(?==\?))?|"?;\s{1,9}\w{1,20}\*\d{1,3}\*?="?/gi,
  decode(token) {
    const [, , kind = '', text = ''] = token.split('?');
    return /b/i.test(kind) ? fromBase64(text) : text;
  },
  encode(token, text) {
    const [start, charset, kind = '', old = '', end] = token.split('?');
    return [start, charset, kind, /b/i.test(kind) ? withBase64(old, text) : text, end].join('?');
  },
};
const QUOTED_PRINTABLE: Escape = {
  pattern: /=(?:[\da-f]{2}|[ \t]*\r?\n)/gi,
  decode: (token) => (token.endsWith('\n') ? '' : fromHex(token.slice(1))),
  encode: withHex,
};

/** Rewrites what the pattern matches as one text. */
function within(text: string, pattern: RegExp, joint: string, rewrite: Rewrite): string {
  const joined = text.match(pattern)?.join(joint);
  const rewritten = joined && rewrite(joined);
  if (!rewritten || rewritten === joined) return text;
  let at = 0;
  return text.replace(pattern, ({ length }) =>
    rewritten.slice(at, (at += length + joint.length) - joint.length),
  );
}

/** Undoes the escapes in turn. `rewrite` sees the result of each that changes something, and `last` the end. */
function unescaped(
  text: string,
  [escape, ...others]: readonly Escape[],
  rewrite: Rewrite,
  last: Rewrite,
): string {
  if (!escape) return last(text);
  const plain = text.replace(escape.pattern, escape.decode);
  if (plain === text) return unescaped(text, others, rewrite, last);
  const rewritten = unescaped(rewrite(plain), others, rewrite, last);
  if (rewritten === plain) return text;
  let [written, read, at] = ['', 0, 0];
  for (const { 0: token, index } of text.matchAll(escape.pattern)) {
    const meant = escape.decode(token);
    written += rewritten.slice(at, (at += index - read));
    const now = rewritten.slice(at, (at += meant.length));
    written += now === meant ? token : escape.encode(token, now);
    read = index + token.length;
  }
  return written + rewritten.slice(at);
}

/** Nothing says where base64 starts, so it is read from each of the four places. */
const inBase64 = (digits: string, rewrite: Rewrite): string =>
  [0, 1, 2, 3].reduce((text, shift) => {
    const plain = fromBase64(text.slice(shift));
    const rewritten = rewrite(plain);
    return rewritten === plain ? text : text.slice(0, shift) + withBase64(text.slice(shift), rewritten);
  }, digits);

/** Applies `rewrite` to the text in these bytes, as it stands and in each way that it can be decoded. */
export function rewriteCopies(bytes: string, rewrite: Rewrite, depth = MAX_DEPTH): string {
  const deeper: Rewrite = (text) => (depth > 0 ? rewriteCopies(text, rewrite, depth - 1) : text);
  const asMail: Rewrite = (text) =>
    unescaped(text, [MAIL_HEADER, QUOTED_PRINTABLE], rewrite, (plain) =>
      plain === text ? text : deeper(plain),
    );
  const asBase64: Rewrite = (text) =>
    within(text, WRAPPED_BASE64, '', (lines) =>
      within(lines, LINE, '', (digits) => inBase64(digits, deeper)),
    );
  // Twice, for a URL in a form and for JSON in JSON.
  const escapes = [UTF16, PERCENT, PERCENT, JSON_STRING, JSON_STRING];
  return within(bytes, TEXT, '\n', (text) =>
    unescaped(rewrite(text), escapes, rewrite, (plain) => asMail(asBase64(plain))),
  );
}
