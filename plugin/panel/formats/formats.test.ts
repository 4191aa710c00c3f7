// Each assignment is checked by tsc against the project's own type. What can also be run, is.
import type { Tool as AgUiTool } from '@ag-ui/core';
import { ToolSchema } from '@ag-ui/core/schemas';
import type { Tool as ClaudeTool } from '@anthropic-ai/sdk/resources/messages';
import { CopilotKitCore, type FrontendTool } from '@copilotkit/core';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Adapter } from '../src/page/adapter';
import { convert } from '../src/registry/formats';
import { coreTools } from '../src/tools/core';
import type { DynamicToolSpec } from './node_modules/.codex-types/v2/DynamicToolSpec';

const tools = coreTools({} as Adapter); // no handler runs here
const schemas = tools.map(({ inputSchema }) => inputSchema);

test("Claude's tools are those of Anthropic's SDK", () => {
  const specs: ClaudeTool[] = convert(tools, 'claude');
  assert.deepEqual(
    specs,
    tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
  );
});

test("AG-UI's own schema accepts each tool", () => {
  const specs: AgUiTool[] = convert(tools, 'ag-ui');
  assert.deepEqual(
    specs.map((spec) => ToolSchema.parse(spec).parameters),
    schemas,
  );
});

test('CopilotKit takes the tools, passes their properties to an agent, and can check arguments', async () => {
  const specs = convert(tools, 'copilotkit');
  const frontend: FrontendTool[] = specs;
  const core = new CopilotKitCore({ tools: frontend }) as unknown as { buildFrontendTools(): AgUiTool[] };
  const fields = (schema: { properties?: object }) => Object.keys(schema.properties ?? {});
  assert.deepEqual(
    core.buildFrontendTools().map(({ parameters }) => fields(parameters)),
    schemas.map(fields),
  );
  const style = specs.find(({ name }) => name === 'dashboard__update_style')?.parameters['~standard'];
  assert.deepEqual(await style?.validate({ css: '' }), { value: { css: '' } });
  assert.match(JSON.stringify(await style?.validate({ css: 1 })), /issues.*css/);
});

test("Codex's tools are those that its app server declares", () => {
  const specs: DynamicToolSpec[] = convert(tools, 'codex');
  assert.deepEqual(
    specs,
    tools.map(({ name, description, inputSchema }) => ({ type: 'function', name, description, inputSchema })),
  );
});
