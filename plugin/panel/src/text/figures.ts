import type { Figure } from '../chat/wire';

// Private-use characters carry each figure's place through the Markdown parser: OPEN index MIDDLE text CLOSE.
const [OPEN, MIDDLE, CLOSE] = ['\uE000', '\uE001', '\uE002'];
const MARKED = /\uE000(\d+)\uE001([^\uE000-\uE002]*)\uE002?/g;

export const unmarked = (text: string): string => text.replace(/\uE000\d*\uE001?|[\uE001\uE002]/g, '');

/** Marks each figure at its place. Marks that the model wrote itself are removed, so that none can be forged. */
export function markFigures(markdown: string, figures: Figure[]): string {
  const plain = (text: string): string => text.replace(/[\uE000-\uE002]/g, '');
  if (figures.length === 0) return plain(markdown);
  const points = Array.from(markdown); // the server counts code points
  const piece = (start: number, end?: number): string => points.slice(start, end).join('');
  let marked = '';
  let from = 0;
  figures.forEach(({ at, text }, index) => {
    const end = at + Array.from(text).length;
    if (at < from || piece(at, end) !== text) return;
    const start = at > from && points[at - 1] === '\\' ? at - 1 : at; // an escape stays with its character
    marked += plain(piece(from, start)) + OPEN + String(index) + MIDDLE + plain(piece(start, end)) + CLOSE;
    from = end;
  });
  return marked + plain(piece(from));
}

export const holdsFigure = (marked: string, index: number): boolean => marked.includes(OPEN + String(index) + MIDDLE);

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
