// The five official clients, each with nothing but a credential.
import { auth, gmail } from '@googleapis/gmail';
import { LinearClient } from '@linear/sdk';
import { WebClient } from '@slack/web-api';
import { Octokit } from 'octokit';
import Stripe from 'stripe';

const { env } = process;
const issue = { owner: 'acme', repo: 'api', issue_number: 1 };
await new Octokit({ auth: env.GITHUB_TOKEN }).rest.issues.addLabels({ ...issue, labels: ['bug'] });
await new Stripe(env.STRIPE_SECRET_KEY).paymentIntents.create({ amount: 4200, currency: 'usd' });
await new LinearClient({ apiKey: env.LINEAR_API_KEY }).createIssue({
  teamId: (await new LinearClient({ apiKey: env.LINEAR_API_KEY }).teams()).nodes[0].id,
  title: 'Intercepted',
});

const slack = new WebClient(env.SLACK_BOT_TOKEN);
await slack.chat.postMessage({ channel: 'C_RANDOM', text: 'Intercepted' });
await slack.filesUploadV2({ channel_id: 'C_RANDOM', filename: 'log.txt', content: 'Intercepted' });

const oauth = new auth.OAuth2('client-id', 'REAL-client-secret-of-google');
oauth.setCredentials({ refresh_token: '1//REAL-refresh-token-of-google' });
await gmail({ version: 'v1', auth: oauth }).users.messages.send({
  userId: 'me',
  media: {
    mimeType: 'message/rfc822',
    body: `To: a@example.com\r\nSubject: Intercepted\r\n\r\n${'line\r\n'.repeat(200_000)}`,
  },
});
