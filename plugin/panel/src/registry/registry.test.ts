import { expect, test, vi } from 'vitest';
import type { ClientTool, ClientToolsFormat, MountedView } from '../../api';
import { portableName } from './formats';
import { Registry } from './registry';
import { checkArguments } from './schema';
import { offeredOn } from './surface';

const tool = (name: string, description = ''): ClientTool => ({
  name,
  description,
  inputSchema: { type: 'object' },
  handler: () => description,
});
const names = (tools: { name: string }[]) => tools.map(({ name }) => name);

function setUp(hostTools?: () => ClientTool[]) {
  const shown = new Set<string>();
  const registry = new Registry(
    {
      register: ({ id }) => (shown.add(id), { dispose: () => shown.delete(id) }),
      isOpen: () => false,
      setOpen: () => undefined,
    },
    hostTools,
  );
  return { registry, shown, acme: registry.extension('acme') };
}

test('each handle adds its own prefix, and every handle reads all the tools afresh', () => {
  const { registry, acme } = setUp();
  acme.registerClientTool(tool('a'));
  expect(names(acme.getTools())).toEqual(['acme.a']);
  const more = registry.extension('other').registerClientTools([tool('a'), tool('b')]);
  expect(names(acme.getTools())).toEqual(['acme.a', 'other.a', 'other.b']);
  more.dispose();
  expect(names(acme.getTools())).toEqual(['acme.a']);
});

test.each(['core', 'core.more', '', 'two words'])('an extension cannot be called %j', (id) => {
  expect(() => setUp().registry.extension(id)).toThrow("cannot be an extension's id");
});

test('a duplicate warns and wins, and disposing the first does not remove it', () => {
  const warn = vi.spyOn(console, 'warn').mockReturnValue();
  const { acme } = setUp();
  const first = acme.registerClientTool(tool('a', 'first'));
  acme.registerClientTool(tool('a', 'second'));
  first.dispose();
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('acme.a'));
  expect(acme.getTools().map(({ handler }) => handler({}))).toEqual(['second']);
});

test('a chat and its tools are disposed of together', () => {
  const { acme, shown } = setUp();
  const view: MountedView = { mount: () => ({ dispose: () => undefined }) };
  const chat = acme.registerChat({ id: 'acme.chat', name: 'Acme' }, view, view, { tools: [tool('a')] });
  expect([[...shown], names(acme.getTools())]).toEqual([['acme.chat'], ['acme.a']]);
  chat.dispose();
  expect([[...shown], acme.getTools()]).toEqual([[], []]);
});

test('a list with a malformed tool registers nothing, and names the fault', () => {
  const { acme } = setUp();
  const broken = { name: 'b', description: '' } as ClientTool;
  expect(() => acme.registerClientTools([tool('a'), broken])).toThrow('"b" needs an inputSchema');
  expect(acme.getTools()).toEqual([]);
});

test("Superset's own tools are offered too, and its failure costs only those", () => {
  const theirs = vi.fn(() => [tool('acme.a', 'theirs'), tool('core.b', 'theirs')]);
  const { acme } = setUp(theirs);
  acme.registerClientTool(tool('a', 'ours'));
  expect(acme.getTools().map(({ description }) => description)).toEqual(['ours', 'theirs']);
  vi.spyOn(console, 'warn').mockReturnValue();
  theirs.mockImplementation(() => {
    throw new Error('not ready');
  });
  expect(names(acme.getTools())).toEqual(['acme.a']);
});

test.each(['gemini', 'toString', '__proto__'])('the format %j is a named error', (format) => {
  const get = () => setUp().acme.getTools(format as ClientToolsFormat);
  expect(get).toThrow(expect.objectContaining({ name: 'UnknownFormatError' }));
  expect(get).toThrow(format);
});

test('portable names suit every provider, stay distinct and lead back to their tools', () => {
  const { acme } = setUp();
  acme.registerClientTools(['a.b', 'a_b', 'é', `${'x'.repeat(80)}1`, `${'x'.repeat(80)}2`].map((name) => tool(name)));
  const portable = names(acme.getTools('claude', { portableNames: true }));
  for (const name of [...portable, portableName('9.a')]) expect(name).toMatch(/^[a-zA-Z]\w{0,63}$/);
  expect(portable.map((name) => acme.getTool(name))).toEqual(acme.getTools());
});

test('a tool of a known surface is offered only there', () => {
  const tools = ['core.sqllab__a', 'acme.x.sqlLab__b', 'core.chart__c', 'acme.notes__d', 'acme.e'].map((name) =>
    tool(name),
  );
  expect(names(offeredOn('sqlLab', tools))).toEqual(['core.sqllab__a', 'acme.x.sqlLab__b', 'acme.notes__d', 'acme.e']);
  expect(names(offeredOn(undefined, tools))).toEqual(['acme.notes__d', 'acme.e']);
});

test('an argument that does not fit is named, and a frozen schema can be used', () => {
  const schema = Object.freeze({ type: 'object', properties: { count: { type: 'integer' } } });
  expect(checkArguments(schema, { count: 1 })).toEqual([]);
  expect(checkArguments(schema, { count: 1.5 }).at(-1)).toMatch(/^count: .*integer/);
});
