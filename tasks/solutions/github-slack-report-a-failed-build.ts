import assert from 'node:assert';
import { github, shop } from './clients/github.js';
import { channelId, historyOf, slack } from './clients/slack.js';

const [run] = (await github.rest.actions.listWorkflowRunsForRepo(shop)).data.workflow_runs;
assert(run, 'There is no run');
const { jobs } = (await github.rest.actions.listJobsForWorkflowRun({ ...shop, run_id: run.id })).data;
const job = jobs.find(({ conclusion }) => conclusion === 'failure');
assert(job, 'No job failed');
const { data: log } = await github.rest.actions.downloadJobLogsForWorkflowRun({ ...shop, job_id: job.id });
const test = String(log).match(/FAIL (\w+)/)?.[1];

const channel = await channelId('builds');
const [question] = await historyOf(channel);
await slack.chat.postMessage({ channel, thread_ts: question?.ts, text: `The test ${test} failed.` });
