// How far a COPY FROM has come, from its profile.
import type { Profile } from '../client/profile.ts';

export interface LoadProgress {
  /** A file is read twice unless its format is stated: once for its types, then to load it. */
  stage: 'Examining' | 'Loading';
  rows: number;
  /** From 0 to 1. */
  share: number;
}

/** Undefined for any other statement, and while a file is being unpacked. */
export function loadProgress({ operators }: Profile): LoadProgress | undefined {
  const scan = operators.find(({ label }) => label === 'Examine File' || label === 'File Scan');
  if (!scan) return undefined;
  const rows = [scan.leader, ...scan.perNode].reduce((sum, each) => sum + (each?.rowsOut ?? 0), 0);
  const share = Math.min(1, rows / Math.max(1, scan.estimatedRows));
  return { stage: scan.leader ? 'Examining' : 'Loading', rows, share };
}

export const describeLoad = ({ stage, rows, share }: LoadProgress) =>
  `${stage}: ${rows.toLocaleString('en')} rows, ${Math.floor(100 * share)}%`;
