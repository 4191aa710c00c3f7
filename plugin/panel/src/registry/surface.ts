import type { ClientTool } from '../../api';

export const LISTS = ['dataset', 'alert', 'report', 'cssTemplate', 'savedQuery'] as const;
const SURFACES = ['dashboard', 'chart', 'sqlLab', ...LISTS] as const;

/** A kind of page. */
export type Surface = (typeof SURFACES)[number];

/** Returns the surface in a name of the form `prefix.surface__action`, if it is a known one. */
export function surfaceOf(toolName: string): Surface | undefined {
  const named = /([^.]*?)__/.exec(toolName)?.[1]?.toLowerCase();
  return SURFACES.find((surface) => surface.toLowerCase() === named);
}

/** A tool of a known surface is offered only there; any other, everywhere. */
export function offeredOn(surface: Surface | undefined, tools: ClientTool[]): ClientTool[] {
  return tools.filter((tool) => (surfaceOf(tool.name) ?? surface) === surface);
}
