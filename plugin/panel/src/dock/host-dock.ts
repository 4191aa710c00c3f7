import type { Chat, ChatView, Disposable, MountedView } from '../../api';
import type { Dock } from './dock';

/** The part of Superset's `chat` namespace that shows a chat. */
export interface HostChat {
  registerChat(chat: Chat, trigger: unknown, panel: unknown): Disposable;
  open(): void;
  close(): void;
  isOpen(): boolean;
  getDisplayMode?(): string;
}

const BEFORE_REACT_19 = Symbol.for('react.element');

/** Wraps a view as a React component. Superset does not share its React, so the element is written out. */
function component(view: MountedView, elementType: symbol, style: () => object): () => unknown {
  let mounted: Disposable | undefined;
  const ref = (element: HTMLElement | null): void => {
    mounted?.dispose();
    mounted = element ? view.mount(element) : undefined;
  };
  return () => {
    const props = elementType === BEFORE_REACT_19 ? { style: style() } : { style: style(), ref };
    return { $$typeof: elementType, type: 'div', key: null, ref, props, _owner: null, _store: {} };
  };
}

/** Shows chats through Superset's `registerChat`. elementType is the `$$typeof` of the page's React elements. */
export function hostDock(host: HostChat, elementType: symbol = BEFORE_REACT_19): Dock {
  const floating = {
    width: 'min(440px, 90vw)',
    height: 'min(720px, 80vh)',
    borderRadius: 8,
    overflow: 'hidden',
    boxShadow: '0 6px 24px rgb(0 0 0 / 20%)',
  };
  const panelStyle = (): object => (host.getDisplayMode?.() === 'floating' ? floating : { height: '100%' });
  const wrap = (view: ChatView, style: () => object): unknown =>
    'mount' in view ? component(view, elementType, style) : view;
  return {
    register: (chat, trigger, panel) =>
      host.registerChat(
        chat,
        wrap(trigger, () => ({})),
        wrap(panel, panelStyle),
      ),
    isOpen: () => host.isOpen(),
    setOpen(open) {
      if (open) host.open();
      else host.close();
    },
  };
}
