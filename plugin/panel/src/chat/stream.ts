import { createParser } from 'eventsource-parser';
import { sleep } from '../wait';
import type { Api } from './api';
import { isPassing, statusOf } from './problem';
import type { Frame } from './wire';

/** The server writes at least every 15 seconds, so a connection this quiet is dead. */
const SILENCE = 45_000;
const LONGEST_BACKOFF = 10_000;

export interface Reader {
  /** Each frame arrives once, in order, in the batches that the network made. */
  frames(frames: Frame[]): void;
  /** The run waits and the reader has caught up. The stream is opened again when this resolves. */
  paused(): Promise<void>;
  connected(connected: boolean): void;
}

/** Reads a run from its first frame to `done`, through any number of connections. It throws what retrying cannot mend. */
export async function followRun(api: Api, path: string, reader: Reader, signal: AbortSignal): Promise<void> {
  let last = 0;

  /** Returns the last event of one connection. */
  async function connect(): Promise<string | undefined> {
    const silence = new AbortController();
    const watch = () =>
      setTimeout(() => {
        silence.abort();
      }, SILENCE);
    let watchdog = watch();
    let ending: string | undefined;
    const batch: Frame[] = [];
    const parser = createParser({
      onEvent({ id, event, data }) {
        if (id && Number(id) <= last) return;
        if (event !== 'paused') batch.push({ event, data: JSON.parse(data) as unknown } as Frame);
        last = Number(id ?? last);
        ending = event;
      },
    });
    try {
      const headers = { Accept: 'text/event-stream', ...(last > 0 && { 'Last-Event-ID': String(last) }) };
      const { body } = await api.fetch('GET', path, { headers, signal: AbortSignal.any([signal, silence.signal]) });
      reader.connected(true);
      const chunks = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk; (chunk = await chunks?.read()) && !chunk.done && !signal.aborted;) {
        clearTimeout(watchdog);
        watchdog = watch();
        parser.feed(chunk.value);
        if (batch.length > 0) reader.frames(batch.splice(0));
        if (ending === 'done' || ending === 'paused') break;
      }
      return ending;
    } finally {
      clearTimeout(watchdog);
      silence.abort();
    }
  }

  const stopped = (): boolean => signal.aborted;
  for (let fruitless = 0; !stopped();) {
    const before = last;
    try {
      const ending = await connect();
      if (ending === 'done' || stopped()) return;
      if (ending === 'paused') {
        await reader.paused();
        fruitless = 0;
        continue;
      }
    } catch (error) {
      if (stopped()) return;
      if (!isPassing(error) && statusOf(error) !== 429) throw error;
      reader.connected(false);
    }
    fruitless = last > before ? 0 : fruitless + 1;
    if (fruitless > 0) await sleep(Math.min(125 * 2 ** fruitless, LONGEST_BACKOFF), signal);
  }
}
