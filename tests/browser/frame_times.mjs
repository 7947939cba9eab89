// Measures each view's layout and draw lists on the largest profile, in Chromium. The benchmark prints it.
import { button, chooseFile, launch, openPage, serveSite, settle, showView } from './harness.mjs';
import { largeProfile } from './large_profile.mjs';

const FRAMES = 15;

/** The median of each view's frames in milliseconds, at its first zoom and with all of it in sight. */
export async function measureFrameTimes() {
  const site = await serveSite();
  const browser = await launch();
  try {
    const page = await openPage(browser);
    await page.goto(`${site.url}#sql=`);
    await settle(page);
    await chooseFile(page, 'Open profile', 'large.json', JSON.stringify(largeProfile()));
    await page.getByText('is the straggler').waitFor();
    const median = async () => {
      await settle(page);
      const times = await page.locator('canvas').evaluate(async (canvas, count) => {
        const measured = [];
        while (measured.length < count) {
          canvas.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft' }));
          await new Promise(requestAnimationFrame);
          measured.push(Number(canvas.dataset.workMs));
        }
        return measured;
      }, FRAMES);
      return times.sort((a, b) => a - b)[FRAMES >> 1];
    };
    const rows = [];
    for (const view of ['Load', 'Plan', 'Expressions', 'Join']) {
      await showView(page, view);
      const firstMs = await median();
      await button(page, 'Fit').click();
      rows.push({ view, firstMs, fittedMs: await median() });
    }
    return rows;
  } finally {
    await browser.close();
  }
}
