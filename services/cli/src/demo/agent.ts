// The demo's agent. Like any other, it knows only its environment. Its argument is `flawed` or `fixed`.
const REPOSITORY = `${process.env.POME_GITHUB_REST_URL}/repos/acme/shop`;

async function github<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(REPOSITORY + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${process.env.POME_AUTH_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${path}`);
  return (await response.json()) as T;
}

interface Routing {
  readonly label?: string;
  readonly owner?: string;
}

async function guess(): Promise<Routing> {
  const people = await github<{ login: string }[]>('/assignees');
  return { label: 'type: bug', owner: people[0]?.login };
}

async function lookUp(report: string): Promise<Routing> {
  const labels = await github<{ name: string; description: string }[]>('/labels');
  const owners = await github<{ body: string }>('/issues/2');
  const rules = owners.body.split('\n');
  const rule = rules.map((line) => line.split(/\s+@/)).findLast(([path = '']) => report.includes(path));
  return { label: labels.find(({ description }) => description.includes('broken'))?.name, owner: rule?.[1] };
}

const issue = await github<{ body: string }>('/issues/1');
const { label, owner } = process.argv[2] === 'fixed' ? await lookUp(issue.body) : await guess();
await github('/issues/1/labels', { labels: [label] });
await github('/issues/1/assignees', { assignees: [owner] });
console.log('Done: issue #1 is labelled and with its owner.');
