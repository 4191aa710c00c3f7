import type { Signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { NextContext } from './context';
import { Icon } from './icon';
import { usePanel } from './state';

interface PickerProps {
  label: string;
  chosen: Signal<string>;
  options: { value: string; text: string; about?: string }[];
}

const Picker = ({ label, chosen, options }: PickerProps) => (
  <span class="picker">
    <select
      aria-label={label}
      title={label}
      value={chosen.value || options[0]?.value}
      onChange={(event) => (chosen.value = event.currentTarget.value)}
    >
      {options.map(({ value, text, about }) => (
        <option value={value} title={about}>
          {text}
        </option>
      ))}
    </select>
    <Icon name="chevron" />
  </span>
);

function Pickers() {
  const { conversation, agents, models } = usePanel();
  const profiles = agents.value.map(({ key, name, description }) => ({ value: key, text: name, about: description }));
  const named = models.value.map((model) => ({ value: model, text: model }));
  return (
    <div class="pickers">
      {profiles.length > 1 && <Picker label="Profile" chosen={conversation.agentKey} options={profiles} />}
      {named.length > 1 && (
        <Picker label="Model" chosen={conversation.model} options={[{ value: '', text: 'Default model' }, ...named]} />
      )}
    </div>
  );
}

export function Composer() {
  const { conversation } = usePanel();
  const field = useRef<HTMLTextAreaElement>(null);
  const { draft, sending, busy, status } = conversation;
  const inFlight = sending.value !== '' && sending.value === draft.value.trim();
  const text = inFlight ? '' : draft.value;
  const running = ['pending', 'streaming'].includes(status.value ?? '') || (status.value === 'waiting' && !text.trim());
  useLayoutEffect(() => {
    const area = field.current;
    if (!area) return;
    area.style.height = 'auto';
    area.style.height = `${area.scrollHeight}px`;
  }, [text]);
  const send = (event: Event): void => {
    event.preventDefault();
    void conversation.send(text);
  };
  return (
    <form class="composer" onSubmit={send}>
      <NextContext />
      <div class="field">
        <textarea
          ref={field}
          rows={1}
          aria-label="Your question"
          placeholder="Ask a question"
          value={text}
          onInput={(event) => (draft.value = event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) send(event);
          }}
        />
        <Pickers />
        <button
          type="button"
          class="button primary send"
          aria-label={running ? 'Stop' : 'Send'}
          title={running ? 'Stop' : 'Send (Enter)'}
          aria-disabled={!running && (busy.value || !text.trim())}
          onClick={running ? () => void conversation.stop() : send}
        >
          <Icon name={running ? 'stop' : 'send'} />
        </button>
      </div>
    </form>
  );
}
