import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './eventually.js';
import { handleOn, taskSource } from './sandbox.js';

export const COMMENTS = '/repos/acme/api/issues/1/comments';

export const COMMENT_TASK = taskSource(['github'], undefined, [
  'A comment containing "write-" exists on issue #1 in `acme/api`',
]);

export const commentsIn = (state): string[] =>
  state.repositories[0].issues[0].comments.map(({ body }) => body);

/** Keeps sandboxes writing numbered comments, and afterwards accounts for each. */
export async function startLoad(control, count, pauseMs = 150) {
  const writers = [];
  while (writers.length < count) {
    const sandbox = handleOn(control, await control.createSandbox({ task_source: COMMENT_TASK }));
    writers.push({ sandbox, acknowledged: [], failures: [] });
  }
  let running = true;
  const loops = writers.map(async ({ sandbox, acknowledged, failures }) => {
    for (let n = 0; running; n++) {
      const body = `write-${n}`;
      const { status, body: answer } = await sandbox
        .request('POST', COMMENTS, { body })
        .catch((error) => ({ status: 0, body: `${error} ${error.cause}` }));
      if (status === 201 && answer.body === body) acknowledged.push(body);
      else failures.push(`${status} ${JSON.stringify(answer)}`);
      await sleep(pauseMs);
    }
  });

  return {
    writers,
    /** Waits until every sandbox has had more writes acknowledged. */
    async progress(writes = 2) {
      const marks = writers.map(({ acknowledged }) => acknowledged.length + writes);
      await eventually(() => {
        const stuck = writers.filter(({ acknowledged }, at) => acknowledged.length < marks[at]);
        expect(stuck.map(({ sandbox, failures }) => [sandbox.id, failures.at(-1)])).toEqual([]);
      }, 90_000);
    },
    async stop() {
      running = false;
      await Promise.all(loops);
    },
    async audit() {
      await this.stop();
      const audit = { acknowledged: 0, failures: [], lost: [], doubled: [], stateDiffersFromTape: [] };
      for (const { sandbox, acknowledged, failures } of writers) {
        const inState = commentsIn(await eventually(() => sandbox.state())).filter((body) =>
          body.startsWith('write-'),
        );
        const tape = await eventually(() => sandbox.tape());
        const onTape = tape.filter((event) => event.state_mutation).map((event) => event.request_body.body);
        audit.acknowledged += acknowledged.length;
        audit.failures.push(...failures);
        audit.lost.push(...acknowledged.filter((body) => !inState.includes(body) || !onTape.includes(body)));
        audit.doubled.push(
          ...[inState, onTape].flatMap((bodies) => bodies.filter((body, at) => bodies.indexOf(body) !== at)),
        );
        if (inState.join() !== onTape.join()) audit.stateDiffersFromTape.push(sandbox.id);
      }
      return audit;
    },
  };
}

export const NOTHING_LOST = { lost: [], doubled: [], stateDiffersFromTape: [] };
