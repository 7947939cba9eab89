// Converts rows from the wire's values to JavaScript's.
import { elementTypeOf, parseArray } from './array_text.ts';
import { parseBytea } from './bytea.ts';
import { parseJson } from './json.ts';
import type { Field, ObjectRow, QueryOptions, Scalar, Value } from './types.ts';

/** Unlike String, it keeps the sign of a zero. */
export const valueText = (value: Scalar) => (Object.is(value, -0) ? '-0' : String(value));

const FIRST_DEFINED_OID = 16_384;

export const isJsonType = (type: string) => ['json', 'jsonb', 'super'].includes(type);

export const isNumberType = (type: string) =>
  /^(smallint|integer|bigint|real|double precision|numeric(\(.*\))?)$/.test(type);

function integerOf(text: string): number | bigint {
  const value = Number(text);
  return Number.isSafeInteger(value) ? value : BigInt(text);
}

const SCALAR_PARSERS = new Map<string, (text: string) => Scalar>([
  ['boolean', (text) => text === 't'],
  ['smallint', Number],
  ['integer', Number],
  ['bigint', integerOf],
  ['oid', Number],
  ['real', Number],
  ['double precision', Number],
]);

/** From PostgreSQL's text to a number or a boolean. The text of any other type stays as it is. */
export const scalarParser = (type: string) => SCALAR_PARSERS.get(type) ?? String;

/** Undefined for a type whose value is its text. */
function parserOf(type: string): ((text: string) => Value) | undefined {
  const elementType = elementTypeOf(type);
  if (elementType) {
    const parseElement = parserOf(elementType) ?? String;
    return (text) => parseArray(text, parseElement);
  }
  if (isJsonType(type)) return parseJson;
  return type === 'bytea' ? parseBytea : SCALAR_PARSERS.get(type);
}

/** Where names are keys, a repeated one gets a number that makes it no other column's name. */
export function uniqueNames(fields: Field[]): string[] {
  const taken = new Set(fields.map(({ name }) => name));
  const lastNumbers = new Map<string, number>();
  return fields.map(({ name }) => {
    let number = (lastNumbers.get(name) ?? 0) + 1;
    while (number > 1 && taken.has(`${name}_${number}`)) number++;
    lastNumbers.set(name, number);
    return number > 1 ? `${name}_${number}` : name;
  });
}

/** The oids of boolean, the integers and the floats, whose values otherwise come as JSON's. */
const NOT_SENT_AS_TEXT = [16, 20, 21, 23, 700, 701];

/** Whether the leader has to send every value as text. */
export const needsText = ({ textValues, parsers }: QueryOptions) =>
  textValues || (parsers && NOT_SENT_AS_TEXT.some((oid) => parsers[oid]));

function columnParser(
  { type, dataTypeID }: Field,
  { textValues, nestedAsText, parsers }: QueryOptions,
): ((text: string) => Value) | undefined {
  const given = parsers?.[dataTypeID];
  if (given) return (text) => given(text, dataTypeID) as Value;
  if (textValues) return undefined;
  // A type that a statement defined may have any name, even that of one of PostgreSQL's.
  const name = dataTypeID >= FIRST_DEFINED_OID ? `text${elementTypeOf(type) ? '[]' : ''}` : type;
  return nestedAsText ? SCALAR_PARSERS.get(name) : parserOf(name);
}

export function decodeRows(
  rows: Value[][],
  fields: Field[],
  options: QueryOptions,
): (Value[] | ObjectRow)[] {
  fields.forEach((field, column) => {
    const parse = columnParser(field, options);
    if (!parse) return;
    // A number arrives as a string only if JSON cannot hold it, or text was asked for.
    for (const row of rows) {
      const value = row[column];
      if (typeof value === 'string') row[column] = parse(value);
    }
  });
  if (options.rowMode === 'array') return rows;
  // As in node-postgres, the last column of a name is the one that keeps it.
  const names = uniqueNames(fields.toReversed()).reverse();
  // Copying a template keeps a column named __proto__ an ordinary property.
  const template: ObjectRow = Object.fromEntries(names.map((name) => [name, null]));
  return rows.map((row) => {
    const object = { ...template };
    names.forEach((name, column) => {
      object[name] = row[column] as Value;
    });
    return object;
  });
}
