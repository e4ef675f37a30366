// Runs in a pod: makes the request on each line of its input, and prints the answer.
import { createInterface } from 'node:readline';

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, url, ...request } = JSON.parse(line);
  try {
    const response = await fetch(url, request);
    console.log(
      JSON.stringify({
        id,
        status: response.status,
        headers: [...response.headers],
        text: await response.text(),
      }),
    );
  } catch (error) {
    console.log(JSON.stringify({ id, error: `${error.message}: ${error.cause}` }));
  }
});
