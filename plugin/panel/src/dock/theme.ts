import type { Adapter, Theme } from '../page/adapter';
import { same } from '../values';

/** Superset announces neither a new theme nor a new page, so both are looked at this often. */
export const LOOK_EVERY = 400;

const followers = new Set<HTMLElement>();
let current: Theme = { dark: false };

function paint({ style }: HTMLElement): void {
  style.setProperty('--loupe-scheme', current.dark ? 'dark' : 'light');
  for (const token of ['primary', 'background', 'text', 'font', 'header'] as const) {
    style.setProperty(`--loupe-${token}`, current[token] ?? '');
  }
}

/** Keeps an element's theme variables, which theme.css reads, equal to the host's. */
export function followTheme(element: HTMLElement): () => void {
  followers.add(element);
  paint(element);
  return () => followers.delete(element);
}

export function watchTheme(adapter: Adapter): void {
  current = adapter.theme();
  followers.forEach(paint);
  setInterval(() => {
    const now = document.hidden ? current : adapter.theme();
    if (same(now, current)) return;
    current = now;
    followers.forEach(paint);
  }, LOOK_EVERY);
}
