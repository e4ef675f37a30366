import { project } from '../../e2e/cli.js';
import { oraclePath } from '../../support/oracles.js';

it("finds the four of Pome's tasks that have no discriminator, and the other twelve HEALTHY", async () => {
  const { code, stdout } = await project().twinmesh(['verify-seed', oraclePath('pome-tasks'), '--json']);
  const judged = (wanted) => JSON.parse(stdout).filter(({ verdict }) => verdict === wanted);

  expect(code).toBe(1);
  expect(judged('HEALTHY')).toHaveLength(12);
  expect(judged('BROKEN').map(({ task, fixes }) => [task.slice(0, 2), fixes.join('\n')])).toEqual(
    ['03', '07', '18', '20'].map((number) => [number, expect.stringMatching(/discriminator/i)]),
  );
});
