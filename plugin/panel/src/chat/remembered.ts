import { effect, signal, type Signal } from '@preact/signals';
import { Stored } from '../storage';

/** A signal that survives a reload of this tab. */
export function remembered<T>(key: string, initial: T): Signal<T> {
  const stored = new Stored(key, initial);
  const value = signal(stored.get());
  effect(() => {
    stored.set(value.value);
  });
  return value;
}
