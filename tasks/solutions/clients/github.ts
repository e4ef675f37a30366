import { Octokit } from 'octokit';

export const github = new Octokit({
  baseUrl: process.env.POME_GITHUB_REST_URL,
  auth: process.env.POME_GITHUB_TOKEN,
  throttle: { enabled: false },
  // Octokit would repeat a write whose reply was lost.
  retry: { enabled: false },
});

export const shop = { owner: 'acme', repo: 'shop' };
