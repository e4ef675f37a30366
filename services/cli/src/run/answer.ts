import { redact } from '@twinmesh/runner/secrets/output';
import type { Secrets } from '@twinmesh/runner/secrets/secrets';
import { findSecrets, MAX_ANSWER_LENGTH } from '@twinmesh/tape';
import { gapOf } from '@twinmesh/tape/answer';
import type { Task } from '@twinmesh/task';

/** Of each end, with room for the gap between them. */
const KEPT = MAX_ANSWER_LENGTH / 2 - 50;

export const textOf = ({ source }: Task): string => `${source.markdown}${source.sidecar}`;

/** The answer as it is taped. Real credentials are masked, but not the task's own, which a criterion may look for. */
export async function answerOf(said: string, task: Task, secrets: Secrets, token: string): Promise<string> {
  const real = [...secrets.values, ...findSecrets(said)].filter((secret) => !textOf(task).includes(secret));
  const plain = Buffer.from(redact(said, [...new Set([token, ...real])]).trim());
  const answer = (await secrets.hideFromTape(plain)).toString();
  if (answer.length <= MAX_ANSWER_LENGTH) return answer;
  const gap = gapOf('it', answer.length - 2 * KEPT, MAX_ANSWER_LENGTH, 'characters');
  return answer.slice(0, KEPT) + gap + answer.slice(-KEPT);
}
