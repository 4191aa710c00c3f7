import type { ChartResult, ExplorePage, FormData } from '../page/adapter';
import { same, show } from '../values';
import { sleep, until } from '../wait';
import { findCallback, findVizTypes, type Store } from './react';

interface Control {
  value?: unknown;
  label?: unknown;
  validationErrors?: string[];
}

interface QueryResponse {
  query?: string;
  colnames?: string[];
  coltypes?: number[];
  data?: unknown;
}

export interface ExploreState {
  explore?: {
    controls?: Record<string, Control>;
    form_data: FormData;
    datasource?: { id: number; name?: string; table_name?: string; columns?: { column_name: string }[] };
    slice?: { slice_id: number; slice_name: string } | null;
    sliceName?: string;
    can_download?: boolean;
  };
  charts: Record<
    string,
    { chartStatus: string | null; chartAlert?: string | null; queriesResponse: QueryResponse[] | null } | undefined
  >;
}

const TEMPORAL = 2;
const QUERY_PATIENCE = 60_000;

function resultOf({ query = '', colnames = [], coltypes = [], data }: QueryResponse): ChartResult {
  const cell = (value: unknown, column: number): unknown => {
    if (typeof value === 'bigint') return String(value);
    return coltypes[column] === TEMPORAL && typeof value === 'number' ? new Date(value).toISOString() : value;
  };
  const records = Array.isArray(data) ? (data as Record<string, unknown>[]) : [];
  return { sql: query, columns: colnames, rows: records.map((row) => colnames.map((name, at) => cell(row[name], at))) };
}

/** Superset would take any name, and drop the chart's controls. */
function checkVizType(name: unknown): void {
  const known = name === undefined ? undefined : findVizTypes();
  if (known && !known.includes(name as string)) {
    throw new Error(
      `The chart was left as it was, because ${show(name)} is not a chart type. Use one of: ${known.join(', ')}.`,
    );
  }
}

export function explorePage(store: Store<ExploreState>): ExplorePage | undefined {
  const explore = store.getState().explore;
  if (!explore?.controls || !explore.datasource?.id) return undefined;
  const { datasource, slice } = explore;
  const controls = (): Record<string, Control> => store.getState().explore?.controls ?? {};
  const chart = () => store.getState().charts[slice?.slice_id ?? 0];

  function formData(): FormData {
    const values = Object.entries(controls()).map(([name, { value }]): [string, unknown] => [name, value]);
    return { ...store.getState().explore?.form_data, ...Object.fromEntries(values) };
  }

  /** Returns the names that are not controls of the chart's type. */
  function set({ viz_type: vizType, ...values }: FormData): string[] {
    const change = (controlName: string, value: unknown): void => {
      if (!same(controls()[controlName]?.value, value)) store.dispatch({ type: 'SET_FIELD_VALUE', controlName, value });
    };
    if (vizType !== undefined) change('viz_type', vizType);
    const unknown = Object.keys(values).filter((name) => !Object.hasOwn(controls(), name));
    for (const [name, value] of Object.entries(values)) if (!unknown.includes(name)) change(name, value);
    return unknown.filter((name) => values[name] !== undefined);
  }

  function faults(unknown: string[]): string[] {
    const invalid = Object.entries(controls()).flatMap(([name, { validationErrors = [] }]) =>
      validationErrors.map((error) => `${name} ${error}`),
    );
    if (unknown.length === 0) return invalid;
    return [`it has no control ${unknown.join(', ')} (it has ${Object.keys(controls()).join(', ')})`, ...invalid];
  }

  async function runIfValid(): Promise<void> {
    await sleep(0); // "Update chart" must have rendered with the new controls
    if (faults([]).length === 0) findCallback('onQuery', 'exploreState')?.();
  }

  return {
    chartId: slice?.slice_id,
    name: explore.sliceName ?? slice?.slice_name,
    dataset: {
      id: datasource.id,
      name: datasource.table_name ?? datasource.name ?? '',
      columns: (datasource.columns ?? []).map((column) => column.column_name),
    },
    canDownload: explore.can_download === true,
    formData,
    async setControls(values) {
      checkVizType(values.viz_type);
      const before = formData();
      const wasValid = faults([]).length === 0;
      const unknown = set(values);
      const found = faults(unknown);
      if (unknown.length > 0 || (wasValid && found.length > 0)) {
        set(before);
        throw new Error(`The chart was left as it was, because ${found.join('; ')}.`);
      }
      await runIfValid();
    },
    async restoreControls(values) {
      set(values);
      await runIfValid();
    },
    async results() {
      await until(() => chart()?.chartStatus !== 'loading', QUERY_PATIENCE);
      const { chartStatus, chartAlert, queriesResponse } = chart() ?? {};
      if (chartStatus === 'loading') throw new Error('The chart is still loading. Try again later.');
      if (chartStatus === 'failed') throw new Error(`The chart failed: ${chartAlert ?? 'no reason was given'}`);
      if (!queriesResponse?.length) throw new Error('The chart has not been run. Complete its controls first.');
      return queriesResponse.map(resultOf);
    },
  };
}
