// The shapes of Loupe's HTTP API.
import type { PageContext } from '../page/context';

export interface Agent {
  key: string;
  name: string;
  description: string;
}

export interface Thread {
  uuid: string;
  title: string;
  status: 'active' | 'archived';
  agent_key: string;
  message_count: number;
  changed_on: string;
}

export type Status = 'pending' | 'streaming' | 'waiting' | 'complete' | 'error' | 'cancelled';

export interface Message {
  uuid: string;
  role: 'user' | 'assistant';
  content: string;
  status: Status;
  liked: boolean | null;
  extra: {
    run_id: string;
    model?: string;
    page_context?: PageContext;
    context?: string;
    thoughts?: string;
    notices?: string[];
    tool_calls?: ToolCall[];
    figures?: Figure[];
    error?: string;
  };
}

export interface ToolCall {
  call_id: string;
  tool_name: string;
  summary: string;
  arguments: unknown;
  ok: boolean;
  error?: string;
  denied?: boolean;
  duration_ms: number;
  display?: Display;
}

export interface ReportedFilter {
  col: unknown;
  op: string;
  val?: unknown;
  name?: string;
  source?: string;
  reason?: string;
}

/** What a step shows. Fields are read by presence, so that a kind from a newer server still shows its rows. */
export interface Display {
  kind: string;
  columns?: string[];
  rows?: unknown[][];
  row_count?: number;
  truncated?: boolean;
  executed_sql?: string;
  database_id?: number;
  schema?: string;
  catalog?: string;
  applied_filters?: ReportedFilter[];
  ignored_filters?: ReportedFilter[];
  unverified_filters?: ReportedFilter[];
  verified?: { name: string; question: string };
  chart_type?: string;
  title?: string;
  x?: string;
  y?: string[];
  series?: string;
  explore_url?: string;
  finding?: string;
  notes?: string[] | null;
  question?: string;
  choices?: string[];
}

export interface Cell {
  call_id: string;
  /** Absent for a whole column. */
  row?: number;
  column: number;
}

export interface Figure {
  text: string;
  /** Where it starts in the answer, in code points. */
  at: number;
  found: boolean;
  source?: { kind: string; description: string; cells?: Cell[] };
}

export interface ClientCall {
  call_id: string;
  name: string;
  arguments: unknown;
  client_id: string;
  requires_confirmation: boolean;
  runs_on?: 'server';
  reason?: string;
}

export type Frame =
  | { event: 'thinking'; data: { stage: string; message: string; meta?: Partial<ToolCall> } }
  | { event: 'thoughts' | 'assistant_delta'; data: { delta: string } }
  | { event: 'reset'; data: { content: string; thoughts?: string } }
  | { event: 'checkpoint'; data: { summary: string; meta: ToolCall } }
  | { event: 'client_tool_call'; data: ClientCall }
  | { event: 'final'; data: { content: string; figures?: Figure[] } }
  | { event: 'error'; data: { error: string } }
  | { event: 'done'; data: { ok: boolean } }
  | { event: 'session' | 'paused' | 'cancelled'; data: unknown };

export interface Accepted {
  message_uuid: string;
  assistant_message_uuid: string;
  run_id: string;
}

export interface Reply<Result> {
  result: Result;
  next_cursor?: string | null;
}
