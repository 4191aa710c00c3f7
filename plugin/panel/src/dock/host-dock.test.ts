import { createElement, type FunctionComponent } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { expect, test, vi } from 'vitest';
import type { MountedView } from '../../api';
import { hostDock, type HostChat } from './host-dock';

test('where Superset has registerChat, React mounts the panel once and unmounts it', () => {
  const registerChat = vi.fn<HostChat['registerChat']>();
  const dock = hostDock({ registerChat, open: vi.fn(), close: vi.fn(), isOpen: () => true });
  const dispose = vi.fn();
  const mount = vi.fn<MountedView['mount']>((element) => ((element.textContent = 'The panel'), { dispose }));
  const ownTrigger = () => null;
  dock.register({ id: 'loupe', name: 'Loupe' }, ownTrigger, { mount });
  const [, trigger, panel] = registerChat.mock.lastCall ?? [];
  expect(trigger).toBe(ownTrigger);

  const page = document.createElement('div');
  const root = createRoot(page);
  for (let pass = 0; pass < 2; pass++) flushSync(() => root.render(createElement(panel as FunctionComponent)));
  expect(page.textContent).toBe('The panel');
  expect([mount.mock.calls.length, dispose.mock.calls.length]).toEqual([1, 0]);
  root.unmount();
  expect(dispose).toHaveBeenCalledOnce();
});
