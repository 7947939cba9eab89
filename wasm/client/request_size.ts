// The limit on one request, which travels as one string and is copied several times by the leader.
import { SqlError } from './errors.ts';
import type { Request } from './protocol.ts';

const MAX_MEGABYTES = 400;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
/** A control character, as JSON. */
const MOST_BYTES_PER_CHARACTER = 6;

/** Fails with 54000 if its SQL and parameters are too large as JSON. */
export function checkRequestSize(request: Request): void {
  if (request.type !== 'query') return;
  const texts = [
    request.sql,
    ...(request.params ?? []).flatMap((each) => [
      each?.text ?? '',
      (each && 'json' in each && each.json) || '',
    ]),
  ];
  const characters = texts.reduce((sum, text) => sum + text.length, 0);
  if (characters * MOST_BYTES_PER_CHARACTER <= MAX_BYTES) return;
  if (characters <= MAX_BYTES && jsonBytes(request) <= MAX_BYTES) return;
  throw new SqlError({
    code: '54000',
    message: `the SQL and its parameters are too large: the limit for one call is ${MAX_MEGABYTES} MB`,
    hint: 'Send the statements in several calls, or load the rows with COPY.',
  });
}

function jsonBytes(request: Request): number {
  try {
    return new Blob([JSON.stringify(request)]).size;
  } catch {
    // It is longer than a string can be.
    return Number.POSITIVE_INFINITY;
  }
}
