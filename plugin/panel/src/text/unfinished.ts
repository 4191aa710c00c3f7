/** Makes Markdown that is still arriving look as it will when it is complete, so that nothing jumps later. */
export function settled(markdown: string): string {
  const fences = markdown.match(/^ {0,3}(```|~~~)/gm) ?? [];
  if (fences.length % 2 === 1) return markdown.replace(/\n {0,3}[`~]{1,2}$/, '');

  const lines = markdown.split('\n');
  const isRow = (line = ''): boolean => line.trimStart().startsWith('|');
  // A row appears whole, and a table only once its rule has come.
  if (isRow(lines.at(-1)) || /^\s*([-*+=#>`~]+|\d+[.)]?)\s*$/.test(lines.at(-1) ?? '')) lines[lines.length - 1] = '';
  if (lines.at(-1) === '' && isRow(lines.at(-2)) && !isRow(lines.at(-3))) lines.splice(-2, 1);

  let tail = (lines.pop() ?? '').replace(/!?\[([^\]]*)(\](\([^)]*)?)?$/, (whole, label: string, closed?: string) =>
    closed === ']' ? whole : label,
  );
  if (tail.split('`').length % 2 === 0) {
    tail = tail.endsWith('`') ? tail.slice(0, -1) : `${tail}\``;
  } else {
    tail = tail.replace(/\*+$/, '');
  }
  if (tail.replace(/`[^`]*`/g, '').split('**').length % 2 === 0) tail = `${tail.trimEnd()}**`;
  return [...lines, tail].join('\n');
}
