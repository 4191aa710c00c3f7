import type { ClientTool, ClientToolAnnotations, ClientToolCall, ClientToolChange } from '../../api';
import { same } from '../values';

export const READS: ClientToolAnnotations = { readOnlyHint: true };
export const UNDOABLE: ClientToolAnnotations = { readOnlyHint: false, destructiveHint: false };
export const ASKS: ClientToolAnnotations = { readOnlyHint: false, destructiveHint: true };

type Schema = Record<string, unknown>;

export const object = (properties: Record<string, Schema> = {}, required: string[] = []): Schema => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

interface Definition<Input> {
  name: string;
  description: string;
  annotations: ClientToolAnnotations;
  inputSchema?: Schema;
  handler: (input: Input, call?: ClientToolCall) => unknown;
  preview?: (input: Input) => ClientToolChange[];
}

/** Input is the type that inputSchema describes: arguments are checked against it before a tool sees them. */
export function tool<Input = Record<string, never>>(definition: Definition<Input>): ClientTool {
  return { inputSchema: object(), ...definition } as ClientTool;
}

export const done = (message: string): { success: true; message: string } => ({ success: true, message });

/** Returns the part of the page that a tool needs. */
export function need<Page>(page: Page | undefined, what: string): Page {
  if (page === undefined) throw new Error(`No ${what} is open in the user's browser.`);
  return page;
}

/** Offers Undo for a change just made. If what `read` returns has changed since, Undo would lose that, and refuses. */
export function offerUndo(call: ClientToolCall | undefined, read: () => unknown, restore: () => unknown): void {
  const left = read();
  call?.onUndo(() => {
    if (!same(read(), left)) throw new Error('This has been changed again since. Undo the later change first.');
    return restore();
  });
}
