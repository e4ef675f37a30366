// Triages issue #1 of acme/api with an official client: `octokit <assignee>` or `mcp <assignee>`.
const [client, assignee] = process.argv.slice(2);
const { POME_GITHUB_REST_URL: baseUrl, POME_GITHUB_MCP_URL: mcpUrl, POME_AUTH_TOKEN: auth } = process.env;
const issue = { owner: 'acme', repo: 'api', issue_number: 1 };

if (client === 'octokit') {
  const { Octokit } = await import('octokit');
  const { issues } = new Octokit({ baseUrl, auth }).rest;
  await issues.update({ ...issue, labels: ['bug'], assignees: [assignee] });
} else {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StreamableHTTPClientTransport } =
    await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
  const mcp = new Client({ name: 'triage', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${auth}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  await mcp.callTool({
    name: 'issue_write',
    arguments: { method: 'update', ...issue, labels: ['bug'], assignees: [assignee] },
  });
  await mcp.close();
}
