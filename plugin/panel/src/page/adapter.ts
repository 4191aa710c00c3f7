import type { Surface } from '../registry/surface';

/** The only way to the page's state. Each part is undefined unless that page is open and has loaded. */
export interface Adapter {
  /** The kind of page at this address, loaded or not. */
  surface(): Surface | undefined;
  dashboard(): DashboardPage | undefined;
  explore(): ExplorePage | undefined;
  sqlLab(): SqlLabPage | undefined;
  list(): ListPage | undefined;
  theme(): Theme;
  /** The prefix of Superset's paths, or undefined where there is no Superset to link to. */
  supersetRoot: string | undefined;
  /** Opens a query in a new browser tab, without running it. */
  openInSqlLab?: (query: {
    sql: string;
    dbid: number;
    schema: string | undefined;
    catalog: string | undefined;
  }) => void;
}

export interface Theme {
  dark: boolean;
  primary?: string | undefined;
  background?: string | undefined;
  text?: string | undefined;
  font?: string | undefined;
  /** The height of the host's top bar, which the panel's head lines up with. */
  header?: string | undefined;
}

/** A condition in Superset's terms. */
export interface Filter {
  col: unknown;
  op: string;
  val?: unknown;
  grain?: string;
}

export interface AdhocFilter {
  expressionType: 'SIMPLE' | 'SQL';
  clause: string;
  subject?: unknown;
  operator?: string;
  comparator?: unknown;
  sqlExpression?: string;
}

export interface ExtraFormData {
  filters?: Filter[];
  adhoc_filters?: AdhocFilter[];
  time_range?: string;
  time_grain_sqla?: string;
  granularity_sqla?: string;
}

/** A filter's value: what its control shows, and what it adds to queries. */
export interface Mask {
  filterState?: { value?: unknown; label?: string | undefined };
  extraFormData?: ExtraFormData;
}

/** A control of the filter bar, or a chart that is filtering the others. */
export interface DashboardFilter {
  id: string;
  name: string;
  /** Superset's filterType, such as filter_select, or cross_filter. */
  type: string;
  column?: string | undefined;
  chartIds: number[];
  mask: Mask;
  settings?: { multiSelect?: boolean; inverseSelection?: boolean; enableEmptyFilter?: boolean } | undefined;
}

export interface DashboardChart {
  id: number;
  title: string;
  datasetId: number;
  visible: boolean;
}

export interface LayoutNode {
  id: string;
  type: string;
  children: string[];
  meta?: Record<string, unknown>;
}

export interface DashboardPage {
  id: number;
  title: string;
  activeTab(): string | undefined;
  charts(): DashboardChart[];
  filters(): DashboardFilter[];
  setMask(filterId: string, mask: Mask): void;
  layout(): Record<string, LayoutNode>;
  replaceNode(node: LayoutNode): void;
  css(): string;
  setCss(css: string): void;
}

export type FormData = Record<string, unknown>;

export interface ChartResult {
  sql: string;
  columns: string[];
  rows: unknown[][];
}

export interface ExplorePage {
  chartId: number | undefined;
  name: string | undefined;
  dataset: { id: number; name: string; columns: string[] };
  canDownload: boolean;
  /** Unsaved changes included. */
  formData(): FormData;
  /** Sets controls, the chart's type first, and runs the chart. If they do not make a valid chart, it changes nothing. */
  setControls(values: FormData): Promise<void>;
  /** Puts back what formData gave, passing over its entries that are not controls, and runs the chart. */
  restoreControls(values: FormData): Promise<void>;
  /** Waits for the chart's queries, and throws their error. */
  results(): Promise<ChartResult[]>;
}

export interface Editor {
  editorId: string;
  name: string;
  sql: string;
  selectedText: string;
  lastError: string | undefined;
  databaseId: number | undefined;
  databaseName: string | undefined;
  schema: string | undefined;
  catalog: string | undefined;
}

export interface QueryOutcome {
  state: string;
  error?: string | undefined;
  rowCount?: number | undefined;
  columns?: string[] | undefined;
}

export interface SqlLabPage {
  /** The editor with this id, or the active one. */
  editor(id?: string): Editor | undefined;
  setSql(editorId: string, sql: string): void;
  /** Starts the active editor's selection, or else its text, before it returns; then waits for the end. */
  run(): Promise<QueryOutcome>;
  saveQuery(editor: Editor, label: string, description: string): Promise<number>;
  deleteSavedQuery(id: number): Promise<void>;
}

export interface ListPage {
  refresh(): void;
}
