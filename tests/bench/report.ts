// The figures as text and as a chart.
import type { Figure, Line } from './measure.ts';

const PEER = 'DuckDB-Wasm';

const round = (value: number) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

/** Each later figure is followed by its ratio to the first. */
export function formatLine({ name, unit, figures }: Line): string {
  const [base]: Figure[] = Object.values(figures);
  const cells = Object.entries(figures).map(([label, value], index) => {
    if (typeof value === 'string') return `${label}: ${value}`.padEnd(32);
    const ratio = index > 0 ? ` (${round(value / Number(base))}x)` : '';
    return `${label} ${round(value)} ${unit}${ratio}`.padEnd(index > 0 ? 32 : 24);
  });
  return `  ${name.padEnd(46)}${cells.join('')}`.trimEnd();
}

/** A bar per timed line: how many times faster than DuckDB-Wasm, on a logarithmic axis. */
export function chart(results: Record<string, Line[]>): string {
  const bars = ['retail', 'clicks', 'star', 'frames'].flatMap((suite) =>
    (results[suite] ?? [])
      .filter(({ unit, figures }) => unit === 'ms' && typeof figures[PEER] === 'number')
      .map(({ name, figures }) => ({
        name: `${suite}: ${name}`,
        ratio: Number(figures[PEER]) / Number(figures.Hotshard),
      })),
  );
  const [top, step] = [50, 20];
  const bottom = top + bars.length * step;
  const x = (ratio: number) =>
    Math.round(420 + 70 * Math.log2(Math.min(Math.max(ratio, 0.25), 16)));
  const grid = [0.25, 0.5, 1, 2, 4, 8, 16].map(
    (ratio) =>
      `<path d="M${x(ratio)} ${top - 4}V${bottom}" stroke="${ratio === 1 ? '#444' : '#ddd'}"/>` +
      `<text x="${x(ratio)}" y="${bottom + 16}" text-anchor="middle">${ratio}×</text>`,
  );
  const rows = bars.map(({ name, ratio }, index) => {
    const [y, left, right] = [
      top + index * step,
      Math.min(x(ratio), x(1)),
      Math.max(x(ratio), x(1)),
    ];
    return (
      `<text x="265" y="${y + 12}" text-anchor="end">${name}</text>` +
      `<rect x="${left}" y="${y + 2}" width="${right - left}" height="13" fill="${ratio < 1 ? '#c2410c' : '#2563eb'}"/>` +
      `<text x="${right + 5}" y="${y + 12}">${ratio.toFixed(1)}×</text>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${bottom + 28}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="16" y="26" font-size="15" font-weight="bold">Hotshard's speed as a multiple of ${PEER}'s</text>`,
    ...grid,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
