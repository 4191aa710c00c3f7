import type {
  Adapter,
  AdhocFilter,
  DashboardFilter,
  DashboardPage,
  Editor,
  ExtraFormData,
  Filter,
  FormData,
} from './adapter';

export interface ActiveFilter {
  name: string;
  column?: string | undefined;
  op?: string;
  value: unknown;
}

export interface PageChart {
  id: number;
  title: string;
  datasetId: number;
  filters: Filter[];
  timeRange?: string | undefined;
  timeColumn?: string | undefined;
  timeGrain?: string | undefined;
}

export interface PageContext {
  url: string;
  pageType: 'dashboard' | 'explore' | 'sqllab' | 'other';
  dashboardContext?: {
    id: number;
    title: string;
    activeTabLabel?: string | undefined;
    activeFilters: ActiveFilter[];
    charts: PageChart[];
  };
  chartContext?: {
    chartId: number | undefined;
    chartName: string | undefined;
    vizType: unknown;
    datasource: { id: number; name: string };
    formData: FormData;
  };
  sqlContext?: { activeEditor: Omit<Editor, 'name' | 'databaseName'> };
}

const NO_TIME_FILTER = 'No filter';
const GRAIN_STEPS: Record<string, [months: number, seconds: number]> = {
  PT1S: [0, 1],
  PT1M: [0, 60],
  PT1H: [0, 3600],
  P1D: [0, 86_400],
  P1W: [0, 604_800],
  P1M: [1, 0],
  P3M: [3, 0],
  P1Y: [12, 0],
};

/** A click on a time axis filters on a truncated time, which is a range of the column itself. */
function withoutGrain({ col, op, val, grain }: Filter): Filter {
  if (!grain) return { col, op, val };
  const step = GRAIN_STEPS[grain];
  const only: unknown = Array.isArray(val) && val.length === 1 ? val[0] : val;
  if (!step || typeof only !== 'number' || (op !== '==' && op !== 'IN')) return { col, op: 'GRAIN', val };
  const end = new Date(only + step[1] * 1000);
  end.setUTCMonth(end.getUTCMonth() + step[0]);
  const range = [new Date(only), end].map((time) => time.toISOString().slice(0, 19));
  return { col, op: 'TEMPORAL_RANGE', val: range.join(' : ') };
}

export function fromAdhoc({
  expressionType,
  clause,
  sqlExpression,
  subject,
  operator,
  comparator,
}: AdhocFilter): Filter {
  return expressionType === 'SQL'
    ? { col: { sqlExpression }, op: clause === 'HAVING' ? 'HAVING' : 'SQL' }
    : { col: subject, op: operator ?? '==', val: comparator };
}

export function conditionsOf(extra: ExtraFormData = {}): Filter[] {
  return [...(extra.filters ?? []).map(withoutGrain), ...(extra.adhoc_filters ?? []).map(fromAdhoc)];
}

function activeFilters({ name, column, mask }: DashboardFilter): ActiveFilter[] {
  const active: ActiveFilter[] = conditionsOf(mask.extraFormData)
    .filter(({ col }) => typeof col === 'string')
    .map(({ col, op, val }) => ({ name, column: col as string, op, value: val }));
  const range = mask.extraFormData?.time_range;
  if (range && range !== NO_TIME_FILTER) active.push({ name, column, op: 'TEMPORAL_RANGE', value: range });
  return active;
}

/** Works from the filters and their scopes, so it also holds for charts that have yet to refetch or be shown. */
export function dashboardContext(page: DashboardPage): NonNullable<PageContext['dashboardContext']> {
  const filters = page.filters();
  const visibleFirst = [...page.charts()].sort((a, b) => Number(b.visible) - Number(a.visible));
  const charts = visibleFirst.map(({ id, title, datasetId }): PageChart => {
    const extras = filters.filter((filter) => filter.chartIds.includes(id)).map(({ mask }) => mask.extraFormData ?? {});
    const last = (key: 'time_range' | 'granularity_sqla' | 'time_grain_sqla') =>
      extras.findLast((extra) => extra[key])?.[key];
    return {
      id,
      title,
      datasetId,
      filters: extras.flatMap(conditionsOf),
      timeRange: last('time_range'),
      timeColumn: last('granularity_sqla'),
      timeGrain: last('time_grain_sqla'),
    };
  });
  const { id, title } = page;
  return { id, title, activeTabLabel: page.activeTab(), activeFilters: filters.flatMap(activeFilters), charts };
}

/** Reads the page as it is now. The address goes without its query and fragment, which may hold secrets. */
export function readPage(adapter: Adapter): PageContext {
  const url = location.origin + location.pathname;
  const dashboard = adapter.dashboard();
  if (dashboard) return { url, pageType: 'dashboard', dashboardContext: dashboardContext(dashboard) };
  const explore = adapter.explore();
  if (explore) {
    const formData = explore.formData();
    const datasource = { id: explore.dataset.id, name: explore.dataset.name };
    const chart = { chartId: explore.chartId, chartName: explore.name, vizType: formData.viz_type };
    return { url, pageType: 'explore', chartContext: { ...chart, datasource, formData } };
  }
  const editor = adapter.sqlLab()?.editor();
  if (editor) {
    const { editorId, sql, selectedText, lastError, databaseId, schema, catalog } = editor;
    const activeEditor = { editorId, sql, selectedText, lastError, databaseId, schema, catalog };
    return { url, pageType: 'sqllab', sqlContext: { activeEditor } };
  }
  return { url, pageType: 'other' };
}

/** True on a dashboard, Explore or SQL Lab whose state cannot be read, or not yet. */
export function isUnreadable(adapter: Adapter): boolean {
  const surface = adapter.surface();
  if (surface === 'dashboard') return !adapter.dashboard();
  if (surface === 'chart') return !adapter.explore();
  return surface === 'sqlLab' && !adapter.sqlLab()?.editor();
}

/** Names the dashboard, chart or page that is open, so that a change meant for one never lands on another. */
export function placeOf(adapter: Adapter): string {
  const explore = adapter.explore();
  const which = adapter.dashboard()?.id ?? (explore && `${explore.dataset.id}/${explore.chartId ?? 'new'}`);
  return `${adapter.surface() ?? 'other'}:${which ?? ''}`;
}
