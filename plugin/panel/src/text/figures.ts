import type { Figure } from '../chat/wire';

// Private-use characters carry each figure's place through the Markdown parser: OPEN index MIDDLE text CLOSE.
const [OPEN, MIDDLE, CLOSE] = ['\uE000', '\uE001', '\uE002'];
const MARKED = /\uE000(\d+)\uE001([^\uE000-\uE002]*)\uE002?/g;

export const unmarked = (text: string): string => text.replace(/\uE000\d*\uE001?|[\uE001\uE002]/g, '');

/** Whether the text at this place is a figure by itself, and no part of a longer number, date, name or list marker. */
function standsAlone(markdown: string, start: number, end: number): boolean {
  const before = markdown.slice(Math.max(0, start - 12), start);
  const after = markdown.slice(end, end + 3);
  const opensLine = /\n[\s>]*$/.test((start <= 12 ? '\n' : '') + before);
  if (opensLine && /^[.)]\s/.test(after) && /^\d+$/.test(markdown.slice(start, end))) return false;
  if (/\d{4}-(\d\d-)?$/.test(before) || (/^-\d\d/.test(after) && /^\d{4}$/.test(markdown.slice(start, end))))
    return false;
  return !/([a-z\d]|[a-z\d]_|\d[.,:/])$/i.test(before) && !/^([a-z\d%]|_[a-z\d]|[.,:/]\d)/i.test(after);
}

function locate(markdown: string, text: string, from: number): number {
  const first = markdown.indexOf(text, from);
  for (let at = first; at >= 0; at = markdown.indexOf(text, at + 1)) {
    if (standsAlone(markdown, at, at + text.length)) return at;
  }
  return first;
}

/** Marks each figure in turn. Marks that the model wrote itself are removed first, so that none can be forged. */
export function markFigures(text: string, figures: Figure[]): string {
  const markdown = text.replace(/[\uE000-\uE002]/g, '');
  let marked = '';
  let from = 0;
  figures.forEach((figure, index) => {
    const at = figure.text ? locate(markdown, figure.text, from) : -1;
    if (at < 0) return;
    const start = markdown[at - 1] === '\\' && at > from ? at - 1 : at; // an escape stays with its character
    const end = at + figure.text.length;
    marked += markdown.slice(from, start) + OPEN + String(index) + MIDDLE + markdown.slice(start, end) + CLOSE;
    from = end;
  });
  return marked + markdown.slice(from);
}

/** Splits marked text into plain pieces and figures. */
export function splitFigures(text: string): (string | { index: number; text: string })[] {
  const pieces: ReturnType<typeof splitFigures> = [];
  let from = 0;
  for (const match of text.matchAll(MARKED)) {
    pieces.push(unmarked(text.slice(from, match.index)), { index: Number(match[1]), text: match[2] ?? '' });
    from = match.index + match[0].length;
  }
  return [...pieces, unmarked(text.slice(from))];
}
