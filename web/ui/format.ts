// Numbers as the page writes them.

const short = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const formatCount = (count: number, noun = '') =>
  `${Math.round(count).toLocaleString('en')}${noun && ` ${noun}${count === 1 ? '' : 's'}`}`;

export const formatTime = (ms: number) =>
  ms >= 1000 ? `${short.format(ms / 1000)} s` : `${short.format(Math.round(ms * 10) / 10)} ms`;

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1) * 1.024) / 10));
  return `${short.format(bytes / 1024 ** power)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export const formatRatio = (ratio: number) => `${short.format(ratio)}×`;
export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);
