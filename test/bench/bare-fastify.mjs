// The floor: Fastify serialising an answer that it was given, with no state and no tape.
import Fastify from 'fastify';

const app = Fastify();
let answer;
app.addContentTypeParser('application/x-www-form-urlencoded', { parseAs: 'string' }, (_request, body, done) =>
  done(null, body),
);
app.put('/answer', async ({ body }) => ((answer = body), {}));
app.all('/call', async () => answer);
console.log(JSON.stringify({ url: await app.listen({ host: '127.0.0.1', port: 0 }) }));
