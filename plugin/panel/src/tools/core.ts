import type { ClientTool } from '../../api';
import type { Adapter } from '../page/adapter';
import { LISTS } from '../registry/surface';
import { chartTools } from './chart';
import { dashboardTools } from './dashboard';
import { done, need, READS, tool } from './define';
import { sqlLabTools } from './sqllab';

const listTools = (adapter: Adapter): ClientTool[] =>
  LISTS.map((list) =>
    tool({
      name: `${list}__refresh_list`,
      description: 'Reload the list on this page, keeping its filters and order.',
      annotations: READS,
      handler() {
        need(adapter.surface() === list ? adapter.list() : undefined, `${list} list`).refresh();
        return done('The list is reloading.');
      },
    }),
  );

export const coreTools = (adapter: Adapter): ClientTool[] =>
  [dashboardTools, chartTools, sqlLabTools, listTools].flatMap((group) => group(adapter));
