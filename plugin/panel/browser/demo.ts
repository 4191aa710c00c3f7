import { expect, type Page } from '@playwright/test';
import { test as base } from './fixtures';
import { startLoupe, type Loupe } from './servers';

/** Tests on the demo page, which they find open, with the panel showing. */
export const test = base.extend<{ opened: undefined }, { demo: Loupe }>({
  demo: [
    async ({ model }, use) => {
      const loupe = await startLoupe(model.config);
      await use(loupe);
      await loupe.stop();
    },
    { scope: 'worker' },
  ],
  opened: [
    async ({ demo, page, panel }, use) => {
      await page.goto(demo.url);
      await expect(panel.context).toBeVisible();
      await use(undefined);
    },
    { auto: true },
  ],
});

export const chart = (page: Page, title: string) => page.getByRole('region', { name: title, exact: true });

export async function choose(page: Page, filter: string, value: string): Promise<void> {
  await page.getByRole('group', { name: 'Filters', exact: true }).getByRole('button', { name: filter }).click();
  await page.getByLabel(value, { exact: true }).click();
  await page.keyboard.press('Escape');
}

/** The number on the Revenue chart, as the scripted model would write it. */
export async function revenue(page: Page): Promise<string> {
  await expect(chart(page, 'Revenue')).toHaveAttribute('aria-busy', 'false');
  return Number((await chart(page, 'Revenue').locator('.big-number').innerText()).replaceAll(',', '')).toFixed(2);
}
