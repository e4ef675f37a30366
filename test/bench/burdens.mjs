// Inputs that would hold a replica, control or a gateway. `prepare` gives the work, which says how it ended.
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeRepository, sh } from './repository.mjs';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const aliases = (count, field) => times(count, (at) => `a${at}: ${field}`).join(' ');
const prose = (bytes, salt = 0) => times(bytes / 12, (at) => `wört${(at * 7919 + salt) % 999_983}`).join(' ');
const outcomeOf = ({ status, text }) =>
  /Ask for less/.test(text)
    ? 'refused'
    : `HTTP ${status}${status < 400 && !text.includes('"stopped"') ? '' : `: ${text.slice(0, 150)}`}`;

const github = (count, body) => ({
  repositories: [
    {
      owner: 'acme',
      name: 'api',
      issues: times(count, (at) => ({ number: at + 1, title: 'An issue', body })),
    },
  ],
});
const LARGE_PAGES = github(100, 'x'.repeat(60_000));
const PAGE = '/repos/acme/api/issues?per_page=100';
const mailbox = (messages) => ({ primaryMailbox: { email: 'me@example.com', messages } });
const mail = (count, bytes, salt = 0) =>
  mailbox(
    times(count, (at) => ({
      from: 'a@example.com',
      to: ['me@example.com'],
      subject: `Mail ${at}`,
      text: prose(bytes, at + salt),
    })),
  );
const task = (criteria) =>
  `# Bench\n\n## Prompt\n\nWork.\n\n## Success Criteria\n\n${criteria}\n\n## Config\n\ntwins: [github]\n`;

/** One request to a sandbox of that seed. */
const request = (name, twin, seed, path, body) => ({
  name,
  twin,
  async prepare({ sandbox }) {
    const { call } = await sandbox({ twins: [twin], seed: seed?.() });
    if (path === '/graphql') await call(path, { query: '{ __typename }' });
    return async () => outcomeOf(await call(path, body));
  },
});

const creating = (name, count, seedOf) => ({
  name,
  twin: 'gmail',
  prepare:
    ({ sandbox, control }) =>
    async () => {
      for (let at = 0; at < count; at++) {
        const { id } = await sandbox({ twins: ['gmail'], seed: seedOf(at) });
        await control(`/sandboxes/${id}`, undefined, 'DELETE');
      }
      return 'made';
    },
});

const largeWorld = () => ({ twins: ['github'], seed: github(40_000, prose(1000)) });

/** A control request about a world of 50 MB. `prepare` gives its path and body. */
const onLargeWorld = (name, prepare) => ({
  name: `${name} a world of 40,000 issues`,
  twin: 'github',
  async prepare({ sandbox, control }) {
    const { id } = await sandbox(largeWorld());
    const ask = (path, body) => control(`/sandboxes/${id}/${path}`, body);
    const [path, body] = await prepare(ask);
    return async () => outcomeOf(await ask(path, body));
  },
});

const remoteOf = ({ base, token }) => `${base.replace('//', `//x:${token}@`)}/acme/api.git`;

/** Of files that do not compress. */
const pushing = (name, files, bytes) => ({
  name,
  twin: 'github',
  async prepare({ sandbox }) {
    const remote = remoteOf(await sandbox({ twins: ['github'], seed: github(0) }));
    const folder = await makeRepository(files, () => randomBytes(bytes));
    return async () => {
      await sh(`git push -q ${remote} main:large; git clone -q --bare ${remote} copy`, folder);
      return 'cloned';
    };
  },
});

const SCHEMA = `{ ${aliases(200, '__schema { ...all }')} } fragment all on __Schema { types { name description fields { name description args { name } type { name } } } }`;

export const BURDENS = [
  request('200 aliases of GitHub `__schema`', 'github', undefined, '/graphql', { query: SCHEMA }),
  request('200 aliases of Linear `__schema`', 'linear', undefined, '/graphql', { query: SCHEMA }),
  request('A GraphQL reply of 360 MB', 'github', () => LARGE_PAGES, '/graphql', {
    query: `{ repository(owner: "acme", name: "api") { issues(first: 100) { nodes { ${aliases(60, 'body')} } } } }`,
  }),
  request(
    'An MCP batch of 100 pages of 6 MB',
    'github',
    () => LARGE_PAGES,
    '/mcp',
    times(100, (id) => ({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name: 'list_issues', arguments: { owner: 'acme', repo: 'api', perPage: 100 } },
    })),
  ),
  request(
    'A Gmail search of 450 terms',
    'gmail',
    () => mail(2000, 3000),
    `/gmail/v1/users/me/messages?q=${times(450, (at) => `-wö${at}`).join('+')}`,
  ),
  {
    name: 'A year over 1,000 subscriptions',
    twin: 'stripe',
    async prepare({ sandbox, control }) {
      const { id, call } = await sandbox({ twins: ['stripe'] });
      const post = async (path, form) =>
        (await call(path, form, { 'content-type': 'application/x-www-form-urlencoded' })).json().id;
      const price = await post(
        '/v1/prices',
        'currency=usd&unit_amount=900&recurring[interval]=month&product_data[name]=Plan',
      );
      const customer = () =>
        post(
          '/v1/customers',
          'payment_method=pm_card_visa&invoice_settings[default_payment_method]=pm_card_visa',
        );
      for (let at = 0; at < 50; at++)
        await Promise.all(
          times(20, async () => {
            if (!(await post('/v1/subscriptions', `customer=${await customer()}&items[0][price]=${price}`)))
              throw new Error('No subscription was made');
          }),
        );
      return async () =>
        outcomeOf(await control(`/sandboxes/${id}/clock`, { advance_seconds: 365 * 86_400 }));
    },
  },
  creating('A Gmail seed of one 8 MiB message', 1, () => mail(1, 8 * 2 ** 20)),
  creating('A Gmail seed of 8,000 messages', 1, () => mail(8000, 1000)),
  creating('60 seeds of 2 MiB', 60, (at) =>
    mailbox([
      {
        from: 'a@example.com',
        subject: `Seed ${at}`,
        attachments: [{ filename: 'a', data: 'AAAA'.repeat(2 ** 19) }],
      },
    ]),
  ),
  {
    name: 'Creating a world of 40,000 issues',
    twin: 'github',
    prepare({ sandbox }) {
      const wanted = JSON.stringify({ ...largeWorld(), clock: '2026-01-01T00:00:00Z' });
      return async () => (await sandbox(wanted), 'made');
    },
  },
  onLargeWorld('The state of', () => ['state']),
  onLargeWorld('A snapshot of', () => ['snapshot', {}]),
  onLargeWorld('Restoring', async (ask) => [
    'restore',
    (await ask('snapshot', {})).text.replaceAll('An issue', 'Restored'),
  ]),
  {
    name: 'Seeding and cloning 20,000 files, 190 MB',
    twin: 'github',
    async prepare({ sandbox, control }) {
      const folder = await makeRepository(20_000, () => randomBytes(9500));
      await sh('git bundle create -q api.bundle --all', folder);
      const bundle = readFileSync(join(folder, 'api.bundle'));
      const hash = createHash('sha256').update(bundle).digest('hex');
      const seed = { repositories: [{ owner: 'acme', name: 'api', from: 'api.bundle' }] };
      return async () => {
        await control(`/attachments/${hash}`, bundle, 'PUT');
        const made = await sandbox({ twins: ['github'], seed, attachments: { 'api.bundle': hash } });
        await sh(`git clone -q --bare ${remoteOf(made)} copy`, folder);
        return 'cloned';
      };
    },
  },
  pushing('Pushing and cloning 20,000 files, 120 MB', 20_000, 6000),
  pushing('Pushing and cloning one file of 100 MB', 1, 100_000_000),
  {
    name: '200 unread replies of 6 MB',
    twin: 'github',
    async prepare({ sandbox }) {
      const { unread } = await sandbox({ twins: ['github'], seed: LARGE_PAGES });
      return async () => {
        const requests = times(200, () => unread(PAGE));
        await Promise.all(
          requests.map((each) => new Promise((resolve) => each.on('response', resolve).on('error', resolve))),
        );
        await sleep(1000);
        requests.forEach((each) => each.destroy());
        return 'answered';
      };
    },
  },
  {
    name: 'Grading 20,000 calls',
    twin: 'github',
    async prepare({ sandbox, control }) {
      const { id, call } = await sandbox({
        task_source: task('- [code] A comment containing "done" exists on issue #1 in `acme/api`'),
      });
      for (let at = 0; at < 200; at++)
        await Promise.all(
          times(100, (place) =>
            place < 10 ? call('/repos/acme/api/issues/1/comments', { body: 'done' }) : call('/user'),
          ),
        );
      return async () => (await control(`/sandboxes/${id}/finalize`, {})).json().verdict;
    },
  },
  {
    name: 'Five criteria in code that never end',
    twin: 'github',
    async prepare({ sandbox, control }) {
      const { id } = await sandbox({
        task_source: task(
          times(5, (at) => `- [code] Loop ${at}\n  \`\`\`js\n  while (calls) {}\n  \`\`\``).join('\n'),
        ),
      });
      return async () => (await control(`/sandboxes/${id}/finalize`, {})).json().verdict;
    },
  },
];
