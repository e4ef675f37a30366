import { defineWorld } from '@twinmesh/kit';
import { refuse } from './errors.js';
import { exportState } from './export-state.js';
import { draftChecks, draftMeanings } from './drafts/draft.checks.js';
import { labelChecks, labelMeanings } from './labels/label.checks.js';
import { messageChecks, messageMeanings } from './messages/message.checks.js';
import { settingChecks, settingMeanings } from './settings/setting.checks.js';
import { privateTexts, targetsOf } from './subjects.js';
import { quotas } from './quotas.js';
import { scenes } from './scenes.js';
import { schema, type GmailWorld } from './schema.js';
import { defaultSeed } from './seed/default.js';
import { readSeed } from './seed/load.js';
import { respellFaults } from './seed/schema.js';
import { findPerson } from './mailboxes/people.js';
import { gmailVendor } from './vendor.js';

export const gmailWorld = defineWorld<GmailWorld>({
  name: 'gmail',
  title: 'Gmail',
  examples: { tool: 'messages.send', first: 'messages.get', second: 'messages.send', table: 'drafts' },
  namePattern: /\b(?:msg|thread|draft|Label)_(?!ids?\b)\w+/g,
  schema,
  defaultSeed,
  respellFaults,
  readSeed,
  findPerson,
  exportState,
  refuse,
  checks: [...labelChecks, ...draftChecks, ...messageChecks, ...settingChecks],
  quotas,
  scenes,
  meaning: {
    tables: {
      ...messageMeanings,
      ...labelMeanings,
      ...draftMeanings,
      ...settingMeanings,
      watches: { bookkeeping: true },
    },
    privateTexts,
    targetsOf,
  },
  ...gmailVendor,
  service: { env: ({ token }) => ({ GMAIL_ACCESS_TOKEN: token }) },
  rootPaths: ['/gmail/v1', '/upload/gmail', '/resumable/upload/gmail', '/batch'],
  tokenFields: ['access_token', 'oauth_token'],
  // Room for the largest message as base64 inside JSON.
  maxBodyBytes: 48 * 1024 * 1024,
  snippets: ({ origin, token }) => [
    {
      client: '@googleapis/gmail',
      code: `const oauth = new auth.OAuth2();\noauth.setCredentials({ access_token: '${token}' });\ngmail({ version: 'v1', auth: oauth, noProxy: ['gmail.googleapis.com'],\n  adapter: (call, send) => send({ ...call, url: new URL(call.url.pathname + call.url.search, '${origin}') }) });`,
    },
    { client: 'curl', code: `curl ${origin}/gmail/v1/users/me/messages -H 'Authorization: Bearer ${token}'` },
  ],
});
