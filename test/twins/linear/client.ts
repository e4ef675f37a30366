import { LinearClient } from '@linear/sdk';

export const clientFor = (twin, Client: any = LinearClient) =>
  new Client({ apiKey: twin.token, apiUrl: `${twin.urls.linear}/graphql` });

export const post = (twin, query, variables?) =>
  twin.request('POST', '/graphql', { query, variables }, {}, 'linear');

/** The data of a query that must succeed. */
export async function ask(twin, query, variables?) {
  const { body } = await post(twin, query, variables);
  expect(body.errors).toBeUndefined();
  return body.data;
}

export async function toolsOf(twin) {
  const client = await twin.mcp('linear');
  return async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  };
}
