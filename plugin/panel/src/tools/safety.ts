// The server makes these checks too. They are repeated here for other chats that use the registry.
import { isRecord } from '../values';

const unescapeCss = (css: string): string =>
  css.replace(/\\(?:([\da-f]{1,6})(?:\r\n|\s)?|([^]))/gi, (_, hex?: string, plain?: string) =>
    hex ? String.fromCodePoint(Math.min(parseInt(hex, 16), 0x10ffff)) : (plain ?? ''),
  );

/** A request can carry data away in its address, so CSS may make none. */
export function checkCss(css: string): void {
  const found = /@import|<\/|(?:url|src|image|image-set|cross-fade|expression)\(/i.exec(unescapeCss(css));
  if (found) throw new Error(`The CSS was refused: "${found[0]}" can load a URL. Use colours and gradients instead.`);
}

/** Controls that run code, hold markup or templates, or change what the server thinks the chart reads. */
const CLOSED_CONTROL =
  /^(datasource|slice_id|url_params|annotation_layers|extra_form_data|js_.*|.*template.*|.*html.*)$/i;
const LOADS = /<[a-z!/]|[a-z]:\/\/|^\s*\/\/|url\(/i;

function stringsIn(value: unknown, key = ''): string[] {
  if (typeof value === 'string') return key === 'sqlExpression' && !/['"]/.test(value) ? [] : [value];
  if (Array.isArray(value)) return value.flatMap((item) => stringsIn(item));
  return isRecord(value) ? Object.entries(value).flatMap(([name, item]) => stringsIn(item, name)) : [];
}

export function checkControls(values: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(values)) {
    if (CLOSED_CONTROL.test(name)) throw new Error(`Only the user can change the control ${name}.`);
    if (!name.startsWith('adhoc_filters') && stringsIn(value).some((text) => LOADS.test(text))) {
      throw new Error(`The control ${name} was refused: it holds HTML or a URL.`);
    }
  }
}
