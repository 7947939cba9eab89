// The only reasons for which a difference in errors is excused, and how often that may happen.
import { digitsOf, MAX_DIGITS } from './compare.mjs';
import { witnessesOf } from './witnesses.mjs';

/** A run fails if it skips more than this share of its statements. */
export const MAX_SKIPPED_SHARE = 0.02;

/** What storing a value raises: out of range, too long, NULL in a NOT NULL column, a domain's CHECK. */
const STORING_ERRORS = ['22003', '22001', '23502', '23514'];

const isDataError = (error) => /^2[12]/.test(error?.code);

/** The documented differences. Each needs evidence besides Hotshard's own message. */
function refusalByDesign({ code, message }, theirs, { sql, operands = [] }) {
  const values = theirs.rows?.flat().filter((text) => text !== null) ?? [];
  const is = (wanted, pattern) => code === wanted && pattern.test(message);
  if (is('22P02', /(precision|real): "0x/) && operands.some((text) => text.startsWith('0x'))) {
    return 'no hexadecimal floats';
  }
  if (
    is('22003', /overflows numeric format/) &&
    values.some((text) => /^-?[\d.]+$/.test(text) && digitsOf(text.split('.')[0]) > MAX_DIGITS)
  ) {
    return 'a numeric of over 38 digits';
  }
  if (is('22023', /^cannot cast jsonb null to/) && theirs.rows?.flat().includes(null)) {
    return "a cast of JSON's null, which fails until PostgreSQL 18";
  }
  if (is('0A000', /both sides of a FULL JOIN/) && /FULL JOIN .* ON .*SELECT/.test(sql)) {
    return 'a subquery on both sides of a FULL JOIN';
  }
  if (is('53200', /Aggregate/) && /(string|array|jsonb)_agg/.test(sql))
    return 'a collected value over work_mem';
}

async function raisesOnAny(engine, { code }, statements) {
  for (const sql of statements) {
    if ((await engine.run({ sql })).error?.code === code) return true;
  }
  return false;
}

/** Why outcomes that differ in their errors prove nothing, or undefined if one of them is wrong. */
export async function reasonToSkip([hotshard, postgres], [ours, theirs], testCase) {
  const refusal = ours.error && refusalByDesign(ours.error, theirs, testCase);
  // A probe is one operation on one row, so no order is left to choose.
  if (refusal || testCase.isExact) return refusal;

  if (theirs.error?.code === 'XX000' && !ours.error) return 'an internal error of PostgreSQL';
  if (testCase.state) {
    const areFaults = [ours, theirs].every(({ error }) => /^2[123]/.test(error?.code));
    return areFaults ? 'a write with two faults, of which each engine met one' : undefined;
  }
  if (/^FULL JOIN is only supported with/.test(theirs.error?.message)) {
    const isPlausible = !ours.error || isDataError(ours.error);
    return isPlausible ? 'a FULL JOIN that PostgreSQL cannot plan' : undefined;
  }
  if (testCase.check && [ours, theirs].every(({ error }) => STORING_ERRORS.includes(error?.code))) {
    return 'a write with two faults, of which each engine met one';
  }
  if (isDataError(ours.error)) {
    const isFree = await raisesOnAny(postgres, ours.error, witnessesOf(testCase));
    return isFree ? 'an unguarded failure that only Hotshard reached' : undefined;
  }
  if (isDataError(theirs.error) && (!ours.error || ours.error.code === '23502')) {
    // PostgreSQL folds constants while it plans, under a guard too. Hotshard waits for a row.
    if (await raisesOnAny(postgres, theirs.error, [`EXPLAIN ${testCase.sql}`])) {
      return 'a constant that fails while PostgreSQL plans';
    }
    const isFree = await raisesOnAny(hotshard, theirs.error, witnessesOf(testCase));
    return isFree ? 'an unguarded failure that only PostgreSQL reached' : undefined;
  }
}
