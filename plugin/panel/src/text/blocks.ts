import { Lexer, type MarkedToken } from 'marked';
import { settled } from './unfinished';

/** Parses Markdown into its top-level blocks. */
export function blocksOf(markdown: string): MarkedToken[] {
  try {
    return Lexer.lex(markdown, { gfm: true, breaks: true }) as MarkedToken[];
  } catch {
    return [{ type: 'html', raw: markdown } as MarkedToken]; // nested too deeply to parse
  }
}

/** A block, the gap after it and the start of the next: more text can still join these into one. */
const OPEN_BLOCKS = 3;

/** Parses an answer as it arrives. Only its end is parsed again, so a token costs the same however long the answer is. */
export class GrowingBlocks {
  private closed: MarkedToken[] = [];
  private closedText = '';

  read(text: string): MarkedToken[] {
    const markdown = text.replace(/\r\n?/g, '\n');
    if (!markdown.startsWith(this.closedText)) [this.closed, this.closedText] = [[], ''];
    const open = blocksOf(settled(markdown.slice(this.closedText.length)));
    const closing = open.slice(0, -OPEN_BLOCKS);
    const closingText = closing.map(({ raw }) => raw).join('');
    const all = [...this.closed, ...open];
    if (markdown.startsWith(closingText, this.closedText.length)) {
      this.closed.push(...closing);
      this.closedText += closingText;
    }
    return all;
  }
}
