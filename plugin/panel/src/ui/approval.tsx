import type { ClientToolChange } from '../../api';
import type { Entry } from '../chat/entry';
import { runOf } from '../chat/follower';
import type { ClientCall } from '../chat/wire';
import { toolLabel } from '../text/filters';
import { isRecord, messageOf } from '../values';
import { Note } from './controls';
import { Icon } from './icon';
import { usePanel } from './state';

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
