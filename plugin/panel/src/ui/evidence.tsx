import { useEffect, useRef } from 'preact/hooks';
import type { Entry } from '../chat/entry';
import type { Display, Figure } from '../chat/wire';
import { ContextFold } from './context';
import { IconButton } from './controls';
import { Rows } from './rows';
import { usePanel } from './state';
import { Sql } from './step';

const UNTRACED = 'could not be traced to a query result, the page or your question. Check it before you rely on it.';

/** Where a figure came from: the rows, with its cells marked, and the query that gave them. */
export function Evidence({ figure, answer, onClose }: { figure: Figure; answer: Entry; onClose: () => void }) {
  const { conversation } = usePanel();
  const box = useRef<HTMLDivElement>(null);
  const cells = figure.source?.cells ?? [];
  const entries = conversation.entries.value.map((entry) => entry.peek());
  const steps = entries
    .slice(0, entries.findIndex(({ uuid }) => uuid === answer.uuid) + 1)
    .flatMap((entry) => entry.steps);
  const sources = [...new Set(cells.map((cell) => cell.call_id))].map((id): [string, Display | undefined] => [
    id,
    steps.findLast((step) => step.id === id)?.result?.display,
  ]);
  const cursor = sources.some(([, display]) => !display) && conversation.olderCursor.value;
  useEffect(() => {
    if (cursor) void conversation.loadOlder();
  }, [conversation, cursor]);
  useEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: 'nearest' });
  }, [cursor]);

  const close = (): void => {
    box.current?.parentElement?.querySelector<HTMLElement>('.figure[aria-expanded=true]')?.focus();
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    close();
  };
  return (
    <div
      class={figure.found ? 'evidence' : 'evidence warning'}
      ref={box}
      tabIndex={-1}
      role="group"
      aria-label={`Source of ${figure.text}`}
      onKeyDown={onKeyDown}
    >
      <div class="evidence-head">
        <p>
          <b>{figure.text}</b> {figure.found ? figure.source?.description : UNTRACED}
        </p>
        <IconButton icon="close" label="Hide the source" onClick={close} />
      </div>
      {figure.source?.kind === 'page' && <ContextFold answer={answer} />}
      {sources.map(
        ([id, display]) =>
          display && (
            <>
              <Rows display={display} marked={cells.filter((cell) => cell.call_id === id)} />
              <Sql display={display} />
            </>
          ),
      )}
    </div>
  );
}
