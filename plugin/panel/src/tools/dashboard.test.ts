import { describe, expect, test } from 'vitest';
import type { DashboardFilter, LayoutNode } from '../page/adapter';
import { offerUndo } from './define';
import { patched } from './layout';
import { maskFor, type FilterChange } from './masks';

function mask(type: string, change: Omit<FilterChange, 'filter_id'>, settings?: DashboardFilter['settings']) {
  return maskFor(
    { id: 'f', name: 'F', type, column: 'c', chartIds: [], mask: {}, settings },
    { filter_id: 'f', ...change },
  );
}

describe("a filter's control and its queries get the same value", () => {
  test('from a value, a state or conditions', () => {
    const extraFormData = { filters: [{ col: 'c', op: 'IN', val: ['a'] }] };
    for (const change of [{ value: 'a' }, { filter_state: { value: ['a'] } }, { extra_form_data: extraFormData }]) {
      expect(mask('filter_select', change)).toEqual({ filterState: { value: ['a'], label: 'a' }, extraFormData });
    }
  });

  test('with an open range, a bound of zero, and a cleared time', () => {
    expect(mask('filter_range', { value: [0, null] }).extraFormData).toEqual({
      filters: [{ col: 'c', op: '>=', val: 0 }],
    });
    expect(mask('filter_time', { value: 'No filter' })).toEqual({ filterState: { value: null }, extraFormData: {} });
  });

  test.each([
    ['filter_select', { extra_form_data: { filters: [{ col: 'other', op: 'IN', val: [1] }] } }, {}, 'condition on c'],
    ['filter_select', { value: ['a', 'b'] }, { multiSelect: false }, 'only one value'],
    ['filter_select', { value: null }, { enableEmptyFilter: true }, 'must have a value'],
    ['filter_select', {}, {}, 'Give F a value'],
    ['filter_range', { value: [9, 1] }, {}, 'in that order'],
    ['cross_filter', { value: 'a' }, {}, 'only be cleared'],
  ])('or %s refuses %j', (type, change, settings, why) => {
    expect(() => mask(type, change, settings)).toThrow(why);
  });
});

describe('the layout', () => {
  const nodes: LayoutNode[] = [
    { id: 'row', type: 'ROW', children: ['chart', 'column'] },
    { id: 'chart', type: 'CHART', children: [], meta: { width: 4, chartId: 7 } },
    { id: 'column', type: 'COLUMN', children: ['inner'], meta: { width: 6 } },
    { id: 'inner', type: 'CHART', children: [], meta: { width: 5 } },
  ];
  const layout = Object.fromEntries(nodes.map((node) => [node.id, node]));

  test('keeps the rest of a node', () => {
    expect(patched(layout, 'chart', { width: 6 })).toEqual({ ...layout.chart, meta: { width: 6, chartId: 7 } });
  });

  test.each([
    ['chart', { width: 7 }, 'row would need 13 columns and has 12'],
    ['inner', { width: 7 }, 'column would need 7 columns and has 6'],
    ['column', { width: 4 }, 'column would need 5 columns and has 4'],
    ['row', { height: 9 }, 'has no height'],
    ['constructor', { width: 1 }, 'has no node'],
  ])('refuses to give %s %j', (id, meta, why) => {
    expect(() => patched(layout, id, meta)).toThrow(why);
  });
});

test('Undo refuses to lose a later change', () => {
  let value = 'ours';
  let undo = (): unknown => undefined;
  offerUndo(
    { onUndo: (offered) => (undo = offered) },
    () => value,
    () => (value = 'before'),
  );
  value = "the user's";
  expect(undo).toThrow('changed again since');
  value = 'ours';
  undo();
  expect(value).toBe('before');
});
