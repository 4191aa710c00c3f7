import type { Chat, ChatView, Disposable } from '../../api';

/** Where a chat is shown: Superset's own chat host, or our side of the window. */
export interface Dock {
  register(chat: Chat, trigger: ChatView, panel: ChatView): Disposable;
  isOpen(): boolean;
  setOpen(open: boolean): void;
}

/** Takes registrations at once, though which dock the page has is known only when it has started. */
export function deferredDock(pending: Promise<Dock>): Dock {
  let dock: Dock | undefined;
  const ready = pending.then((found) => (dock = found));
  return {
    register(chat, trigger, panel) {
      const registered = ready.then((found) => found.register(chat, trigger, panel));
      return {
        dispose: () =>
          void registered.then((registration) => {
            registration.dispose();
          }),
      };
    },
    isOpen: () => dock?.isOpen() ?? false,
    setOpen: (open) =>
      void ready.then((found) => {
        found.setOpen(open);
      }),
  };
}
