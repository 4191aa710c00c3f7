import { Validator, type Schema } from '@cfworker/json-schema';

/** Returns what is wrong with a tool's arguments; nothing when they fit. It needs no eval, which CSP forbids. */
export function checkArguments(schema: Record<string, unknown>, input: unknown): string[] {
  const draft = String(schema.$schema).includes('draft-07') ? '7' : '2020-12';
  const { errors } = new Validator(JSON.parse(JSON.stringify(schema)) as Schema, draft).validate(input);
  return errors.map(({ instanceLocation, error }) => `${instanceLocation.slice(2) || 'arguments'}: ${error}`);
}
