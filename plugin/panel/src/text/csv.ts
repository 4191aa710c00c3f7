const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** A spreadsheet would run text that starts like a formula, so an apostrophe goes before it. */
function field(value: unknown): string {
  if (value === null || value === undefined) return '';
  let text = typeof value === 'string' ? value : JSON.stringify(value);
  if (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) && !NUMBER.test(text)) text = `'${text}`;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const toCsv = (columns: string[], rows: unknown[][], separator = ','): string =>
  [columns, ...rows].map((row) => `${row.map(field).join(separator)}\r\n`).join('');

/** Saves a file. A CSV gets a byte order mark, without which Excel misreads UTF-8. */
export function download(name: string, text: string): void {
  const isCsv = name.endsWith('.csv');
  const link = document.createElement('a');
  link.href = URL.createObjectURL(
    new Blob([isCsv ? '\uFEFF' : '', text], { type: isCsv ? 'text/csv' : 'application/json' }),
  );
  link.download = name;
  link.click();
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 60_000);
}
