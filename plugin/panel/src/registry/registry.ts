import type { ChatApi, ClientTool, ClientToolsFormat, Disposable, FormatOptions } from '../../api';
import type { Dock } from '../dock/dock';
import { isRecord, messageOf } from '../values';
import { convert, FORMATS, portableName } from './formats';

export const CORE = 'core';

const bundle = (parts: Disposable[]): Disposable => ({
  dispose() {
    for (const part of parts) part.dispose();
  },
});

/** Untyped callers can pass anything, and one bad tool would make the server refuse every message. */
function faultOf(tool: unknown): string | undefined {
  if (!isRecord(tool) || typeof tool.name !== 'string' || tool.name === '') return 'A client tool needs a name.';
  if (typeof tool.description !== 'string') return `Client tool "${tool.name}" needs a description.`;
  if (!isRecord(tool.inputSchema)) return `Client tool "${tool.name}" needs an inputSchema object.`;
  if (typeof tool.handler !== 'function') return `Client tool "${tool.name}" needs a handler function.`;
  return undefined;
}

/** The page's client tools, by full name. */
export class Registry {
  private readonly tools = new Map<string, ClientTool>();

  constructor(
    private readonly dock: Dock,
    private readonly hostTools: () => ClientTool[] = () => [],
  ) {}

  /** Reads afresh. On a shared name ours wins, because the host's offers no undo. */
  list(): ClientTool[] {
    let theirs: ClientTool[] = [];
    try {
      theirs = this.hostTools().filter((tool) => !faultOf(tool) && !this.tools.has(tool.name));
    } catch (error) {
      console.warn(`[Loupe] Superset's own client tools could not be read: ${messageOf(error)}`);
    }
    return [...this.tools.values(), ...theirs];
  }

  /** Returns the API as one source of tools sees it. */
  handle(id: string): ChatApi {
    const registerClientTools = (tools: readonly ClientTool[]): Disposable => {
      const fault = tools.map(faultOf).find(Boolean);
      if (fault) throw new TypeError(fault);
      return bundle(tools.map((tool) => this.add(id, tool)));
    };
    const getTools = (format?: ClientToolsFormat, options?: FormatOptions) => {
      const tools = this.list();
      if (format === undefined) return tools;
      const named = options?.portableNames ? tools.map((tool) => ({ ...tool, name: portableName(tool.name) })) : tools;
      return convert(named, format);
    };
    return {
      ClientToolsFormat: FORMATS,
      registerClientTool: (tool) => registerClientTools([tool]),
      registerClientTools,
      registerChat: (chat, trigger, panel, options) =>
        bundle([registerClientTools(options?.tools ?? []), this.dock.register(chat, trigger, panel)]),
      getTools: getTools as ChatApi['getTools'],
      getTool: (name) => this.list().find((tool) => tool.name === name || portableName(tool.name) === name),
      open: () => {
        this.dock.setOpen(true);
      },
      close: () => {
        this.dock.setOpen(false);
      },
      isOpen: () => this.dock.isOpen(),
    };
  }

  extension(id: string): ChatApi {
    if (typeof id !== 'string' || !/^[\w@][\w@./-]*$/.test(id) || id.split('.')[0] === CORE) {
      throw new TypeError(`${JSON.stringify(id)} cannot be an extension's id. Use your own, such as "acme.notes".`);
    }
    return this.handle(id);
  }

  private add(id: string, tool: ClientTool): Disposable {
    const name = `${id}.${tool.name}`;
    if (this.tools.has(name)) console.warn(`[Loupe] Client tool "${name}" was registered twice; the later one wins.`);
    const entry = { ...tool, name, handler: tool.handler.bind(tool) };
    this.tools.set(name, entry);
    return {
      dispose: () => {
        if (this.tools.get(name) === entry) this.tools.delete(name);
      },
    };
  }
}
