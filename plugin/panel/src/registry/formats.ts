import type { ChatApi, ClientTool, ClientToolsFormat, JsonValue, ToolSpecs } from '../../api';

export const FORMATS: ChatApi['ClientToolsFormat'] = Object.freeze({
  Claude: 'claude',
  AgUi: 'ag-ui',
  CopilotKit: 'copilotkit',
  Codex: 'codex',
});

const converters: { [Format in ClientToolsFormat]: (tool: ClientTool) => ToolSpecs[Format] } = {
  claude: ({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: { ...inputSchema, type: 'object' },
  }),
  'ag-ui': ({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema }),
  copilotkit: ({ name, description, inputSchema }) => {
    const copy = (): Record<string, unknown> => structuredClone(inputSchema); // CopilotKit edits what it is given
    const validate = async (value: unknown) => {
      const faults = (await import('./schema')).checkArguments(inputSchema, value);
      return faults.length > 0
        ? { issues: faults.map((message) => ({ message })) }
        : { value: value as Record<string, unknown> };
    };
    const jsonSchema = { input: copy, output: copy };
    return { name, description, parameters: { '~standard': { version: 1, vendor: 'loupe', validate, jsonSchema } } };
  },
  codex: ({ name, description, inputSchema }) => ({
    type: 'function',
    name,
    description,
    inputSchema: inputSchema as JsonValue,
  }),
};

export class UnknownFormatError extends Error {
  override readonly name = 'UnknownFormatError';
}

export function convert<Format extends ClientToolsFormat>(tools: ClientTool[], format: Format): ToolSpecs[Format][] {
  if (!Object.hasOwn(converters, format)) {
    const known = Object.keys(converters).join(', ');
    throw new UnknownFormatError(`${JSON.stringify(format)} is not a client tools format. Use one of: ${known}.`);
  }
  return tools.map((tool) => converters[format](tool));
}

/** Returns a name that model providers accept. A changed name ends in a hash of the original, to stay distinct. */
export function portableName(name: string): string {
  if (/^[a-z]\w{0,63}$/i.test(name)) return name;
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  const stem = name.replace(/\W/g, '_').replace(/^(?![a-z])/i, 't');
  return `${stem.slice(0, 56)}_${(hash >>> 0).toString(36)}`;
}
