// The shell's three ways to print rows.
import type { Field, Value } from '../node.ts';
import { TableWriter } from './table.ts';

const FORMATS = ['table', 'csv', 'json'] as const;
export type Format = (typeof FORMATS)[number];

export const isFormat = (name: string): name is Format => FORMATS.some((known) => known === name);

export interface RowWriter {
  write(rows: Value[][]): string;
  end(): string;
}

export async function rowWriter(format: Format, fields: Field[]): Promise<RowWriter> {
  if (format === 'table') return new TableWriter(fields);
  throw new Error('todo');
}
