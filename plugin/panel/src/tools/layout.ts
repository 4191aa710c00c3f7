import type { LayoutNode } from '../page/adapter';
import { show } from '../values';

const GRID_COLUMNS = 12;
const SIZED = ['CHART', 'MARKDOWN', 'DYNAMIC'];

/** Which kinds of node have each property. */
const OWNERS: Record<string, string[]> = {
  width: [...SIZED, 'COLUMN'],
  height: SIZED,
  text: ['HEADER', 'TAB'],
  headerSize: ['HEADER'],
  background: ['ROW', 'COLUMN', 'HEADER'],
  sliceNameOverride: ['CHART'],
};

export const nameOf = (node: LayoutNode | undefined): string =>
  show(node?.meta?.sliceNameOverride ?? node?.meta?.sliceName ?? node?.meta?.text ?? node?.id);

/** Throws unless every row and column around the node can hold it. Superset itself would let them overflow. */
function checkFit(layout: Record<string, LayoutNode>, changed: LayoutNode): void {
  const nodes = { ...layout, [changed.id]: changed };
  const parentOf = (id: string): LayoutNode | undefined =>
    Object.values(nodes).find((node) => Array.isArray(node.children) && node.children.includes(id));
  const needs = (node: LayoutNode): number => {
    const widths = node.children.map((id) => {
      const child = nodes[id];
      return child?.type === 'ROW' ? needs(child) : Number(child?.meta?.width ?? 0);
    });
    return node.type === 'ROW' ? widths.reduce((sum, width) => sum + width, 0) : Math.max(0, ...widths);
  };
  for (let node: LayoutNode | undefined = changed; node; node = parentOf(node.id)) {
    if (node.type !== 'ROW' && node.type !== 'COLUMN') continue;
    const room = node.type === 'COLUMN' ? Number(node.meta?.width) : GRID_COLUMNS;
    if (needs(node) > room) {
      throw new Error(
        `${node.id} would need ${needs(node)} columns and has ${room}. Make another element narrower first.`,
      );
    }
  }
}

/** Returns the whole node with its meta patched: Superset replaces nodes, it does not merge them. */
export function patched(layout: Record<string, LayoutNode>, id: string, meta: Record<string, unknown>): LayoutNode {
  const node = Object.hasOwn(layout, id) ? layout[id] : undefined;
  if (!node) throw new Error(`The layout has no node ${id}. dashboard__get_metadata lists them.`);
  const stray = Object.keys(meta).find((key) => !OWNERS[key]?.includes(node.type));
  if (stray) throw new Error(`${id} is a ${node.type}, which has no ${stray} to change.`);
  const changed = { ...node, meta: { ...node.meta, ...meta } };
  if ('width' in meta) checkFit(layout, changed);
  return changed;
}
