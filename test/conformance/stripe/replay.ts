import { readOracleJson } from '../../support/oracles.js';
import { startStripe } from '../../twins/stripe/client.js';

const ID = /\b(?:cus|pm|pi|ch|in|sub|si|re|seti|cs_test|ii)_[A-Za-z0-9]{14,}\b/g;
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

/** The prices that the recorded account already had. */
const prices = [
  ...['default', 'small-monthly', 'price_1JNJJkKXBGcbgpbZuOiH3XJK'].map((id) => ({
    id,
    unit_amount: 1500,
    recurring: { interval: 'month' },
  })),
  { id: 'small-annual', unit_amount: 15000, recurring: { interval: 'year' } },
  { id: 'price_1ILVZaKXBGcbgpbZQ26kgXWG', unit_amount: 1500 },
];

function learnIds(ids, recorded, actual) {
  if (
    typeof recorded === 'string' &&
    typeof actual === 'string' &&
    recorded.match(ID)?.[0] === recorded &&
    !ids.has(recorded)
  )
    ids.set(recorded, actual);
  if (recorded && actual && typeof recorded === 'object')
    for (const key of Object.keys(recorded)) learnIds(ids, recorded[key], actual[key]);
}

function mismatch(recorded, actual) {
  if (recorded.status !== actual.status)
    return `status ${actual.status}, recorded ${recorded.status}: ${actual.body.error?.message ?? 'it succeeded'}`;
  const [expected, got] = [recorded.body.error ?? recorded.body, actual.body.error ?? actual.body];
  if (expected.code !== got.code) return `code ${got.code}, recorded ${expected.code}`;
  const missing = Object.keys(expected).filter((key) => !(key in got));
  return missing.length ? `lacks ${missing.join(', ')}` : undefined;
}

/** Replays each recorded sequence in a sandbox of its own. Exchanges on routes that the twin lacks are left out. */
export async function replayRecordings() {
  const results = [];
  for (const [name, sequence] of Object.entries<any[]>(
    readOracleJson('vendor/stripe/recorded-pay.json.gz'),
  )) {
    await using twin = await startStripe({ prices, clock: new Date(sequence[0].recordedAt).toISOString() });
    const ids = new Map();
    const mapped = (text) => text.replace(ID, (id) => ids.get(id) ?? id);
    const problems = [];
    for (const { request, response } of sequence) {
      const actual = await twin.request(
        request.method,
        mapped(request.path),
        request.body ? mapped(request.body) : undefined,
        FORM,
      );
      learnIds(ids, response.body, actual.body);
      problems.push(mismatch(response, actual));
    }
    (await twin.tape()).forEach((call, at) => {
      const { method, path } = sequence[at].request;
      const operation = call.operations[0]?.name ?? /of (\w+)$/.exec(call.error ?? '')?.[1];
      if (operation)
        results.push({
          operation,
          exchange: `${name} #${at + 1} ${method} ${path.split('?')[0]}`,
          reason: problems[at],
        });
    });
  }
  return results;
}
