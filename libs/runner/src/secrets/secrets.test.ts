import { usableSecrets } from '@twinmesh/kit';
import fc from 'fast-check';
import libmime from 'libmime';
import libqp from 'libqp';
import { doubtfulOf, secretsOf } from './given.js';
import { Secrets } from './secrets.js';
import { standInFor } from './stand-in.js';

const KEY = '1//0gMade+Up_k3y-Zq8Lw2Xc7Vb5Nm4As9Df6Gh=';
const base64 = (text, alphabet: any = 'base64') => Buffer.from(text).toString(alphabet);
const hex = (letter) => letter.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0');
const hidden = async (values, text, world = '') =>
  String(await new Secrets(values, async () => world).hideFromTape(Buffer.from(text)));

const INNER = {
  plain: (text) => text,
  percent: encodeURIComponent,
  'escaped slashes': (text) => JSON.stringify(text).replaceAll('/', '\\/'),
  'escaped letters': (text) => text.replace(/[A-Z]/g, (letter) => `\\u00${hex(letter)}`),
  'UTF-16': (text) => base64(Buffer.from(text, 'utf16le')),
  'encoded words': (text) => libmime.foldLines(libmime.encodeWord(text, 'B', 30)),
  'Q words': (text) => libmime.foldLines(libmime.encodeWord(text, 'Q', 30)),
};
const TRANSFER = {
  none: (text) => text,
  base64: (text) => `base64\r\n\r\n${base64(text).replace(/.{76}/g, '$&\r\n')}\r\n--b`,
  'quoted-printable': (text) => libqp.wrap(libqp.encode(text), 76),
};
const BODY = {
  upload: (text) => text,
  raw: (text) => JSON.stringify({ raw: base64(text, 'base64url') }),
  content: (text) => JSON.stringify({ content: base64(text).replace(/.{60}/g, '$&\n') }),
  form: (text) => String(new URLSearchParams({ content: base64(text) })),
};

it('gives the bytes that the agent would have sent with the stand-in, under any stack of encodings', async () => {
  const oneOf = (table) => fc.constantFrom(...Object.keys(table));
  const filler = fc.string({ unit: fc.constantFrom(...'ab é€?>\n'), maxLength: 90, size: 'max' });
  const stacks = fc.tuple(filler, filler, oneOf(INNER), oneOf(TRANSFER), oneOf(BODY));
  await fc.assert(
    fc.asyncProperty(stacks, async ([before, after, inner, transfer, body]) => {
      const encoded = (text) => BODY[body](TRANSFER[transfer](text));
      const text = INNER[inner](before + KEY + after);
      const clean = await hidden([KEY], text);

      expect(clean).not.toBe(text);
      if (inner !== 'escaped letters') expect(clean).toBe(INNER[inner](before + standInFor(KEY) + after));
      expect(await hidden([KEY], encoded(text))).toBe(encoded(clean));
    }),
    { seed: 1, numRuns: 500 },
  );
});

const PEM = `-----BEGIN PRIVATE KEY-----\n${'MadeUp0123'.repeat(7)}\n-----END PRIVATE KEY-----`;

it.each([`sk-ant-api03-${'Zq8Lw2Xc7V'.repeat(4)}`, 'AKIAZQ8LW2XC7VB5NM4A', PEM])(
  'leaves a guard a key to find in place of %s',
  async (key) => {
    const form = await hidden([key], String(new URLSearchParams({ text: key })));
    const text = new URLSearchParams(form).get('text');

    expect(usableSecrets(text)).toHaveLength(1);
    expect(text).not.toMatch(/q8Lw|MadeUp/i);
  },
);

it("keeps a dummy and the world's own value, and only those", async () => {
  const values = ['xoxb-your-token-here', 'seeded-Zq8Lw2Xc7Vb5', KEY];

  expect(await hidden(values, values.join(), base64(`a ${values[1]}`))).toBe(
    [values[0], values[1], standInFor(KEY)].join(),
  );
});

it('keeps a placeholder that asks to be changed, and takes a passphrase for a secret', async () => {
  const env = { JWT_SECRET: 'change-me-in-production', DB_PASSWORD: 'correct-horse-battery' };

  expect(await hidden(secretsOf({ env, argv: [], cwd: 'libs' }), Object.values(env).join())).toBe(
    [env.JWT_SECRET, standInFor(env.DB_PASSWORD)].join(),
  );
});

it('hides plain words that are named as a key from the output, and not from the calls', async () => {
  const secrets = new Secrets(
    [],
    async () => '',
    doubtfulOf({ env: { SORT_KEY: 'created_at_desc' }, argv: [] }),
  );

  expect(secrets.hide('created_at_desc')).toBe(standInFor('created_at_desc'));
  expect(String(await secrets.hideFromTape(Buffer.from('created_at_desc')))).toBe('created_at_desc');
});

it('knows a secret by its name or its shape, and takes no setting for one', () => {
  const env = {
    OPENAI_API_KEY_2: 'first-Zq8Lw2Xc7V',
    DATABASE_URL: 'postgres://me:second-Zq8Lw2Xc7V@db/shop',
    SORT_KEY: 'created_at_desc',
    STORAGE_KEY: 'localStorage',
    TOKEN_GRANT: 'client_credentials',
    MODEL: 'claude-sonnet-4-5-20250929',
    TOKEN_URL: 'https://login.example/token',
    GOOGLE_APPLICATION_CREDENTIALS: process.execPath,
  };
  const argv = ['agent', '--api-key', 'third-Zq8Lw2Xc7V', '--model', env.MODEL];

  expect(secretsOf({ env, argv, cwd: 'libs' }).sort()).toEqual(
    ['first', 'second', 'third'].map((name) => `${name}-Zq8Lw2Xc7V`),
  );
});
