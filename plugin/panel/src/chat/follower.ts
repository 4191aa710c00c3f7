import type { Signal } from '@preact/signals';
import type { PageContext } from '../page/context';
import { ownRuns } from '../tab';
import { sleep } from '../wait';
import { FOR_A_RUN, type Api } from './api';
import type { Calls, Run } from './calls';
import { applyFrame, pendingCalls, rewound, type Entry } from './entry';
import { statusOf } from './problem';
import { followRun } from './stream';
import type { Frame } from './wire';

const LONGEST_NAP = 60_000;

export const runOf = (thread: string, entry: Entry): Run => ({ id: entry.runId, place: ownRuns.get()[thread] });

interface Parts {
  api: Api;
  calls: Calls;
  connected: Signal<boolean>;
  readPage(): PageContext | undefined;
}

/** Keeps one unfinished answer up to date, and answers its calls. Tools run only once the server says that it waits. */
export class Follower {
  private readonly stopping = new AbortController();
  private readonly reported = new Set<string>();
  private alarm = new AbortController();
  private naps = 0;

  constructor(
    private readonly parts: Parts,
    private readonly thread: string,
    private readonly answer: Signal<Entry>,
  ) {}

  async follow(): Promise<void> {
    const { api, calls, connected } = this.parts;
    const { signal } = this.stopping;
    const { runId } = this.answer.peek();
    let built = rewound(this.answer.peek());
    addEventListener('focus', this.wake, { signal });
    const reader = {
      frames: (frames: Frame[]) => {
        this.naps = 0;
        this.answer.value = built = frames.reduce(applyFrame, built);
      },
      paused: () => {
        this.answer.value = built = { ...built, status: 'waiting' };
        return this.attend(built);
      },
      connected: (now: boolean) => (connected.value = now),
    };
    try {
      await followRun(api, `/thread/${this.thread}/stream?run_id=${runId}`, reader, signal);
      if (signal.aborted) return;
      calls.forget(runId);
      ownRuns.set({ ...ownRuns.get(), [this.thread]: undefined });
    } finally {
      this.stop();
    }
  }

  /** Looks at the run again now, if it was waiting. */
  readonly wake = (): void => {
    this.alarm.abort();
  };

  stop(): void {
    if (!this.stopping.signal.aborted) this.parts.connected.value = true;
    this.stopping.abort();
    this.wake();
  }

  private async attend(answer: Entry): Promise<void> {
    const { api, calls } = this.parts;
    const stopped = (): boolean => this.stopping.signal.aborted;
    this.alarm = new AbortController();
    const reportedBefore = this.reported.size;
    for (const call of pendingCalls(answer)) {
      if (stopped()) return;
      if (this.reported.has(call.call_id)) continue;
      const outcome = await calls.outcome(runOf(this.thread, answer), call);
      if (!outcome || stopped()) continue;
      const body = { run_id: answer.runId, call_id: call.call_id, ...outcome, page_context: this.parts.readPage() };
      try {
        await api.call('POST', `/thread/${this.thread}/tool-result`, body, FOR_A_RUN);
      } catch (error) {
        if (statusOf(error) !== 409) throw error;
        this.reported.add(call.call_id); // the run has ended, and the stream will say how
        return;
      }
      this.reported.add(call.call_id);
    }
    // Another tab may answer or stop the run, which only a new connection would show.
    if (this.reported.size === reportedBefore)
      await sleep(Math.min(500 * 1.5 ** this.naps++, LONGEST_NAP), this.alarm.signal);
  }
}
