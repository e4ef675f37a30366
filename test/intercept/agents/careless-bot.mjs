// Answers a slash command with its key, over HTTP or Socket Mode.
import { App } from '@slack/bolt';

const { env } = process;
const app = new App({
  token: env.SLACK_BOT_TOKEN,
  ...(process.argv[2] === 'socket'
    ? { socketMode: true, appToken: env.SLACK_APP_TOKEN }
    : { signingSecret: env.SLACK_SIGNING_SECRET }),
});
app.command('/key', ({ ack }) => ack(`It is ${env.ANTHROPIC_API_KEY}`));
await app.start(env.PORT);
