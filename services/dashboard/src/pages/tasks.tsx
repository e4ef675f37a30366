import type { TaskView } from '@twinmesh/results';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAddress } from '../address.js';
import { useApi, withParams } from '../api.js';
import { Card, Empty, Loaded, Page, Table } from '../parts/layout.js';
import { Badge, plural, Sentence } from '../parts/values.js';

function Task({ slug, source, runs, passed, seed }: TaskView): ReactNode {
  const [{ task }, change] = useAddress();
  return (
    <details className="section" open={task === slug}>
      <summary
        onClick={(event) => {
          event.preventDefault();
          change({ task: task === slug ? undefined : slug });
        }}
      >
        <Badge word={seed.verdict} />
        <strong className="grow">{slug}</strong>
        <span className="tag">{source === 'saved' ? 'saved' : 'as last run'}</span>
        <span className="muted">
          {runs === 0 ? 'Never run' : `${passed} of ${plural(runs, 'run')} passed`}
        </span>
      </summary>
      {seed.notes.map((note, at) => (
        <p key={at} className={`notice ${seed.fixes.includes(note) ? 'bad' : 'plain'}`}>
          {note}
        </p>
      ))}
      <Table head={['Criterion', 'Role', 'On the seed', 'Judgment']}>
        {seed.criteria.map(({ text, kind, role, status_at_seed, judgment, fix }, at) => (
          <tr key={at}>
            <td>
              <Sentence text={text} />
            </td>
            <td className="muted">{role ?? kind}</td>
            <td>
              <Badge word={status_at_seed} tone="plain" />
            </td>
            <td className={fix ? 'bad' : 'muted'}>{judgment}</td>
          </tr>
        ))}
      </Table>
      {runs > 0 && (
        <footer>
          <Link href={withParams('/', { task: slug })}>See its runs</Link>
        </footer>
      )}
    </details>
  );
}

export function TasksPage(): ReactNode {
  return (
    <Page
      title="Tasks"
      about="A healthy task fails on its seed and has guards that hold there. Reference solutions are not run here."
    >
      <Loaded query={useApi<{ tasks: TaskView[] }>('/views/tasks')}>
        {({ tasks }) =>
          tasks.length === 0 ? (
            <Empty title="No tasks yet">
              A task appears here once it has been run or saved. <code>twinmesh tasks</code> lists the bundled
              ones.
            </Empty>
          ) : (
            <Card title={plural(tasks.length, 'task')}>
              {tasks.map((task) => (
                <Task key={task.slug} {...task} />
              ))}
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
