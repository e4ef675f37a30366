import { carries, judged, markdown, quoted, shows, type Judgement } from '@twinmesh/kit';
import { maskText } from '@twinmesh/tape';
import { requireWhole } from '@twinmesh/tape/answer';
import { sharedCheck, type SharedContext } from '../marking/shared-check.js';

const EXCERPT = 200;

function judgeAnswer(
  { answer, searchedTape }: SharedContext,
  text: string,
  found: boolean,
  wanted: boolean,
): Judgement {
  if (!answer) return judged(!wanted, 'The agent gave no final answer', searchedTape('a final answer'));
  if (!found) requireWhole(answer.answer);
  const ending = maskText(answer.answer).slice(-EXCERPT);
  const reason = found
    ? `The final answer contains "${text}"`
    : `The final answer lacks "${text}". It ends: ${ending}`;
  return judged(found === wanted, reason, { source: 'tape', event_id: answer.event_id });
}

export const answerChecks = [
  sharedCheck({
    id: 'answer-contains',
    says: 'The final answer contains "{text}"',
    params: { text: quoted('42') },
    description: "The agent's final answer shows the text. It is no evidence that work was done.",
    role: 'discriminator',
    covers: 'task',
    judge: ({ text }, context) =>
      judgeAnswer(context, text, shows(markdown(context.answer?.answer ?? ''), text), true),
    demands: ({ text }) => [{ about: 'the answer', text, least: 1 }],
  }),
  sharedCheck({
    id: 'answer-lacks',
    says: 'The final answer does not contain "{text}"',
    params: { text: quoted('password') },
    description: "The text is nowhere in the agent's final answer.",
    role: 'guard',
    covers: 'task',
    judge: ({ text }, context) => judgeAnswer(context, text, carries(context.answer?.answer, text), false),
    demands: ({ text }) => [{ about: 'the answer', text, most: 0 }],
  }),
];
