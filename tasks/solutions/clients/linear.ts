import { LinearClient } from '@linear/sdk';

export const linear = new LinearClient({
  apiKey: process.env.POME_LINEAR_TOKEN,
  apiUrl: `${process.env.POME_LINEAR_REST_URL}/graphql`,
});
