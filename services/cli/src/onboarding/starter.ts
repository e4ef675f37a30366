const FENCE = '```';

export const STARTER_AGENT = `// A small agent with no dependencies. Replace its rule with your model: it needs only these variables.
const { POME_TASK, POME_GITHUB_REST_URL, POME_AUTH_TOKEN, POME_PREFLIGHT } = process.env;

async function github(path, body) {
  const response = await fetch(POME_GITHUB_REST_URL + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: \`Bearer \${POME_AUTH_TOKEN}\`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(\`GitHub answered \${response.status} to \${path}\`);
  return response.json();
}

// "twinmesh doctor" asks only whether the agent can start.
if (POME_PREFLIGHT) process.exit(0);

const [, number, repository] = /#(\\d+) in ([\\w-]+\\/[\\w-]+)/.exec(POME_TASK) ?? [];
if (!repository) throw new Error('This agent only labels issues, and the task names none.');

const path = \`/repos/\${repository}/issues/\${number}\`;
const { title, body } = await github(path);
const label = /error|fail|crash/i.test(\`\${title} \${body}\`) ? 'bug' : 'idea';
await github(\`\${path}/labels\`, { labels: [label] });
console.log(\`Labelled #\${number} as \${label}.\`);
`;

export const STARTER_TASK = `# Label an issue

## Prompt

Give issue #1 in acme/api the one existing label that fits. Change nothing else.

## Success Criteria

- [code] Issue #1 in \`acme/api\` has the \`bug\` label applied
- [code] Nothing else changed

## Seed State

${FENCE}yaml
repositories:
  - owner: acme
    name: api
    labels: [{ name: bug }, { name: idea }]
    issues:
      - title: Orders fail with a 500
        body: Every order since the last deploy ends in a server error.
${FENCE}

## Config

twins: [github]
`;
