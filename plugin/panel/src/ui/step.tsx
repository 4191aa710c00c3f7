import type { ClientToolChange } from '../../api';
import { keyOf } from '../chat/calls';
import type { Entry, Step } from '../chat/entry';
import { runOf } from '../chat/follower';
import type { ClientCall, Display } from '../chat/wire';
import { toolLabel } from '../text/filters';
import { isRecord, messageOf } from '../values';
import { FilterTags } from './context';
import { Code, Fold, Note } from './controls';
import { Icon, type IconName } from './icon';
import { Rows } from './rows';
import { usePanel } from './state';

const duration = (milliseconds: number): string =>
  milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

export function Sql({ display }: { display: Display }) {
  const { openInSqlLab } = usePanel().environment.adapter;
  const { executed_sql: sql, database_id: dbid, schema, catalog } = display;
  if (!sql) return null;
  const open = openInSqlLab && dbid !== undefined && (
    <button class="quiet link" onClick={() => openInSqlLab({ sql, dbid, schema, catalog })}>
      <Icon name="external" />
      Open in SQL Lab
    </button>
  );
  return <Code label="SQL" text={sql} actions={open} />;
}

function UndoButton({ id, label }: { id: string; label: string }) {
  const { calls } = usePanel().conversation;
  const state = calls.undos.value[id]?.state;
  if (!state) return null;
  const text = state === 'done' ? 'Undone' : 'Undo';
  return (
    <button
      class="quiet undo"
      aria-label={`${text}: ${label}`}
      aria-disabled={state !== 'offered'}
      onClick={() => void calls.undo(id)}
    >
      <Icon name="undo" />
      {text}
    </button>
  );
}

export function StepFold({ step, runId, finished }: { step: Step; runId: string; finished: boolean }) {
  const { calls } = usePanel().conversation;
  const { result, asked } = step;
  const key = keyOf(runId, step.id);
  const label = toolLabel(step.name);
  let [icon, note]: [IconName, string] = ['working', ''];
  if (result?.ok) [icon, note] = ['check', result.duration_ms > 0 ? duration(result.duration_ms) : ''];
  else if (result) [icon, note] = result.denied ? ['denied', 'refused'] : ['warning', 'failed'];
  else if (finished) [icon, note] = ['denied', 'not finished'];
  else if (asked && calls.awaitsApproval(runId, asked)) [icon, note] = ['history', 'needs approval'];
  const { error: undoError, message, state } = calls.undos.value[key] ?? {};
  // The server knows a browser tool only by its name, which is no title.
  const title = result?.summary && !result.summary.includes(step.name) ? result.summary : label;
  return (
    <>
      <Fold icon={icon} title={title} note={note} action={<UndoButton id={key} label={label} />}>
        {() => (
          <>
            {result?.error && <Note tone={result.denied ? 'warning' : 'error'}>{result.error}</Note>}
            {result?.display && (
              <>
                <FilterTags displays={[result.display]} reasons />
                {result.display.finding && <p class="plain">{result.display.finding}</p>}
                {result.display.notes?.map((text) => (
                  <Note tone="info">{text}</Note>
                ))}
                <Sql display={result.display} />
                <Rows display={result.display} />
              </>
            )}
            <Code label={`Arguments of ${step.name}`} text={JSON.stringify(step.arguments ?? {}, null, 2)} />
          </>
        )}
      </Fold>
      {message && state !== 'done' && <p class="plain changed">{message}</p>}
      {undoError && (
        <Note tone="warning" alert>
          {undoError}
        </Note>
      )}
    </>
  );
}

function argumentsAsChanges(given: unknown): ClientToolChange[] {
  return Object.entries(isRecord(given) ? given : {}).map(([label, value]) => ({
    label,
    after: typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  }));
}

export function Approval({ call, answer }: { call: ClientCall; answer: Entry }) {
  const { conversation, sight } = usePanel();
  const { calls } = conversation;
  if (!calls.isMine(call)) {
    return (
      <Note tone="info">“{toolLabel(call.name)}” is waiting in the tab that asked. Go there, or ask again here.</Note>
    );
  }
  if (!calls.awaitsApproval(answer.runId, call)) return null;

  let changes = argumentsAsChanges(call.arguments);
  let obstacle = '';
  const { unreadable } = sight.value; // the preview follows the page
  try {
    changes = calls.preview(runOf(conversation.threadId.value, answer), call) ?? changes;
  } catch (error) {
    obstacle = unreadable ? 'Waiting for the page to load.' : messageOf(error);
  }
  const decide = (approved: boolean) => (event: MouseEvent) => {
    (event.currentTarget as Element).closest<HTMLElement>('.scroller')?.focus(); // the button is about to go
    conversation.decide(answer.runId, call, approved);
  };
  return (
    <div class="approval" role="group" aria-label={`Approve: ${toolLabel(call.name)}`}>
      <h3>
        <Icon name="shield" />
        {toolLabel(call.name)}?
      </h3>
      <small>{call.reason ?? call.name}</small>
      {changes.map(({ label, before, after }) => (
        <div class="change">
          <b>{label}</b>
          {before !== undefined && (
            <pre class="before" tabIndex={0}>
              <span class="unseen">From: </span>
              {before}
            </pre>
          )}
          <pre tabIndex={0}>{after}</pre>
        </div>
      ))}
      {obstacle && <Note tone="warning">{obstacle}</Note>}
      <div class="buttons">
        <button class="button" onClick={decide(false)}>
          Decline
        </button>
        <button class="button primary" disabled={obstacle !== ''} onClick={decide(true)}>
          Approve
        </button>
      </div>
    </div>
  );
}
