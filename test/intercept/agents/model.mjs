// Calls its model, a host that is not allowed and a server on loopback, and reports events of its own.
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';

const { env } = process;
const signal = (event) => appendFileSync(env.POME_ADAPTER_SIGNALS_PATH, `${JSON.stringify(event)}\n`);
const curl = (...args) =>
  execFileSync('sh', ['-c', 'curl -s "$@" || echo refused', 'curl', ...args])
    .toString()
    .trim();

const model = await (
  await fetch('https://api.anthropic.com/v1/messages', { method: 'POST', body: 'hi' })
).text();
signal({
  kind: 'ToolUseEvent',
  ts: new Date().toISOString(),
  tool_name: 'label',
  input: { password: 'hunter2' },
});
await fetch(`${env.POME_GITHUB_REST_URL}/repos/acme/api/issues/1/labels`, {
  method: 'POST',
  headers: { authorization: `Bearer ${env.POME_AUTH_TOKEN}` },
  body: '["bug"]',
});
signal({ kind: 'TwinHttpEvent', twin: 'github', seq: 2 });
signal({ kind: 'LlmCallEvent', host: 'invented' });
signal({ 0: { kind: 'TwinHttpEvent' }, kind: 'HookEvent' });
appendFileSync(env.POME_ADAPTER_SIGNALS_PATH, 'not JSON\n{"kind":');

const local = `http://localhost:${process.argv[2]}/`;
const other = env.HTTPS_PROXY ? curl('https://tracker.example/') : 'no proxy';
console.log(
  JSON.stringify([model, other, curl(local), env.HTTP_PROXY ? curl('--noproxy', '', local) : 'local']),
);
