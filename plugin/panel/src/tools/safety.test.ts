import { expect, test } from 'vitest';
import { checkControls, checkCss } from './safety';

test.each([
  'a { background: URL(/x) }',
  'a { background: \\75 r\\l(/x) }',
  'a { background: -webkit-image-set("/x" 1x) }',
  '@\\69mport "/x";',
  '</style><img>',
])('the CSS %j is refused', (css) => {
  expect(() => checkCss(css)).toThrow('can load a URL');
});

test('colours and gradients are allowed', () => {
  expect(() => checkCss('.header > a { background-image: linear-gradient(red, #00f) }')).not.toThrow();
});

test.each([
  { js_tooltip: 'x' },
  { datasource: '2__table' },
  { subheader: '<img src=x>' },
  { nested: [{ style: 'https://x' }] },
])('the controls %j are refused', (values) => {
  expect(() => checkControls(values)).toThrow(Object.keys(values)[0]);
});

test('a comparison in SQL is not taken for markup', () => {
  expect(() => checkControls({ metric: { sqlExpression: 'SUM(CASE WHEN a<b THEN 1 END)' } })).not.toThrow();
});
