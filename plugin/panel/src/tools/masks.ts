import type { DashboardFilter, ExtraFormData, Filter, Mask } from '../page/adapter';
import { show } from '../values';

export interface FilterChange {
  filter_id: string;
  value?: unknown;
  filter_state?: { value?: unknown };
  extra_form_data?: ExtraFormData;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** Reads the control's value out of the conditions that it should produce. */
function valueIn(filter: DashboardFilter, extra: ExtraFormData): unknown {
  const conditions = extra.filters ?? [];
  if (conditions.length === 0) return extra.time_range ?? extra.time_grain_sqla ?? extra.granularity_sqla ?? null;
  const inverse = filter.settings?.inverseSelection;
  const allowed = filter.type === 'filter_range' ? ['>=', '<=', '=='] : inverse ? ['NOT IN', '!='] : ['IN', '=='];
  const tooMany = filter.type !== 'filter_range' && conditions.length > 1;
  if (tooMany || conditions.some(({ col, op }) => col !== filter.column || !allowed.includes(op))) {
    throw new Error(
      `${filter.name} can only show a condition on ${filter.column ?? 'time'} with ${allowed.join(' or ')}.`,
    );
  }
  if (filter.type !== 'filter_range') return conditions[0]?.val;
  return ['>=', '<='].map((bound) => conditions.find(({ op }) => op === bound || op === '==')?.val ?? null);
}

function rangeMask({ name, column }: DashboardFilter, value: unknown): Mask {
  const [min = null, max = null] = listOf(value);
  const isBound = (bound: unknown): bound is number | null => bound === null || typeof bound === 'number';
  if (listOf(value).length !== 2 || !isBound(min) || !isBound(max) || (min ?? -Infinity) > (max ?? Infinity)) {
    throw new Error(`${name} takes [minimum, maximum]: numbers in that order, or null for no bound.`);
  }
  const filters: Filter[] = [
    { col: column, op: '>=', val: min },
    { col: column, op: '<=', val: max },
  ].filter(({ val }) => val !== null);
  const label = [min, 'x', max].filter((part) => part !== null).join(' ≤ ');
  return { filterState: { value: [min, max], label }, extraFormData: { filters } };
}

function selectMask({ name, column, settings }: DashboardFilter, value: unknown): Mask {
  const values = listOf(value);
  if (values.some((item) => typeof item === 'object' && item !== null)) throw new Error(`${name} takes plain values.`);
  if (settings?.multiSelect === false && values.length > 1) throw new Error(`${name} takes only one value.`);
  const inverse = settings?.inverseSelection;
  return {
    filterState: { value: values, label: show(values) + (inverse ? ' (excluded)' : '') },
    extraFormData: { filters: [{ col: column, op: inverse ? 'NOT IN' : 'IN', val: values }] },
  };
}

const TIME_KEYS: Record<string, keyof ExtraFormData> = {
  filter_time: 'time_range',
  filter_timegrain: 'time_grain_sqla',
  filter_timecolumn: 'granularity_sqla',
};

/** Builds both halves of a mask from one value, so that the filter bar never shows one thing while charts use another. */
export function maskFor(filter: DashboardFilter, change: FilterChange): Mask {
  const { filter_state: state, extra_form_data: extra } = change;
  let value = change.value;
  if (value === undefined) value = extra ? valueIn(filter, extra) : state?.value;
  if (value === undefined) throw new Error(`Give ${filter.name} a value, or null to clear it.`);

  if (value === null || listOf(value).length === 0 || (filter.type === 'filter_time' && value === 'No filter')) {
    if (filter.settings?.enableEmptyFilter) throw new Error(`${filter.name} must have a value.`);
    return { filterState: { value: filter.type === 'filter_range' ? [null, null] : null }, extraFormData: {} };
  }
  if (filter.type === 'filter_select') return selectMask(filter, value);
  if (filter.type === 'filter_range') return rangeMask(filter, value);
  const key = TIME_KEYS[filter.type];
  if (!key) throw new Error(`${filter.name} can only be cleared, with the value null.`);
  const [only, ...more] = listOf(value);
  if (typeof only !== 'string' || more.length > 0) throw new Error(`${filter.name} takes one string.`);
  return { filterState: { value: key === 'time_range' ? only : [only] }, extraFormData: { [key]: only } };
}
