// Tells whether the page around a demo is light or dark. Sites switch themes in many ways, and the
// colour of their text follows them all.

type Theme = 'light' | 'dark';

const listeners = new Set<() => void>();
const notify = () => {
  for (const listener of listeners) listener();
};
const switched = new MutationObserver(notify);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', notify);
addEventListener('transitionend', ({ propertyName }) => propertyName === 'color' && notify());

// Painting a colour reads it in any notation.
const probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });

function themeAround(element: Element): Theme {
  if (!probe) return 'light';
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = getComputedStyle(element).color;
  probe.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = probe.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? 'dark' : 'light';
}

/** Calls back now and on every change, until the returned function is called. */
export function followPageTheme(element: Element, onTheme: (theme: Theme) => void): () => void {
  let current: Theme | undefined;
  const listener = () => {
    const theme = themeAround(element);
    if (theme !== current) onTheme(theme);
    current = theme;
  };
  for (const root of [document.documentElement, document.body])
    switched.observe(root, { attributes: true });
  listeners.add(listener);
  listener();
  return () => listeners.delete(listener);
}
