// A result as an Arrow IPC file.
import {
  binary,
  bool,
  columnFromArray,
  type DataType,
  dateDay,
  decimal,
  float32,
  float64,
  int16,
  int32,
  int64,
  list,
  TimeUnit,
  Type,
  tableFromColumns,
  tableToIPC,
  timeMicrosecond,
  timestamp,
  utf8,
} from '@uwdata/flechette';
import { elementTypeOf, parseArray } from '../client/array_text.ts';
import { parseBytea } from '../client/bytea.ts';
import type { Field, Scalar } from '../client/types.ts';
import { isJsonType, scalarParser, uniqueNames } from '../client/values.ts';
import { childrenOf, EXTENSION_KEY, JSON_EXTENSION } from '../columns/arrow_types.ts';
import * as stored from './stored_values.ts';

/** A reader holds one record batch at a time, and several can share out a file by them. */
const BATCH_ROWS = 65_536;

const PLAIN_TYPES = new Map<string, () => DataType>([
  ['boolean', bool],
  ['smallint', int16],
  ['integer', int32],
  ['bigint', int64],
  ['real', float32],
  ['double precision', float64],
]);

/** An undefined value is one that the Arrow type cannot hold. */
type Typed = [DataType, unknown[]];

/** Many readers have no years that are BC or past 9999. */
const isUsualDate = (text: string) => /^\d{4}-/.test(text) && !text.endsWith('BC');

function listColumn(elementType: string, texts: (string | null)[]): Typed {
  const shape = new stored.ListShape();
  for (const text of texts) if (text !== null) shape.add(text);
  if (!shape.holdsAll) return [utf8(), texts];
  const parse = scalarParser(elementType);
  const elements: Scalar[] = [];
  const places = texts.map(
    (text) => text && parseArray(text, (each) => elements.push(parse(each)) - 1),
  );
  const [leafType, values] = column(elementType, elements);
  const filled = (place: unknown): unknown =>
    Array.isArray(place) ? place.map(filled) : place === null ? null : values[place as number];
  let type = leafType;
  for (let level = 0; level < shape.depth; level++) type = list(type);
  return [type, places.map(filled)];
}

function typedColumn(type: string, values: Scalar[]): Typed {
  const plain = PLAIN_TYPES.get(type);
  if (plain) return [plain(), values];
  const texts = values.map((value) => (value === null ? null : String(value)));
  const each = (convert: (text: string) => unknown) =>
    texts.map((text) => (text === null ? null : convert(text)));
  const elementType = elementTypeOf(type);
  if (elementType) return listColumn(elementType, texts);
  if (type === 'bytea') return [binary(), each(parseBytea)];
  if (/^numeric\b/.test(type)) {
    const shape = new stored.DecimalShape(type);
    each((text) => shape.add(text));
    if (shape.holdsAll)
      return [decimal(shape.precision, shape.scale), each((text) => shape.unscaled(text))];
  } else if (type === 'date') {
    return [dateDay(), each((text) => (isUsualDate(text) ? Date.parse(text) : undefined))];
  } else if (/^timestamp\b/.test(type)) {
    return [
      timestamp(TimeUnit.MICROSECOND, type.endsWith('with time zone') ? 'UTC' : null),
      each((text) => (isUsualDate(text) ? stored.timestampMicroseconds(text) : undefined)),
    ];
  } else if (/^time\b/.test(type)) {
    return [timeMicrosecond(), each(stored.timeMicroseconds)];
  }
  return [utf8(), texts];
}

/** A column with a value that Arrow's type for it cannot hold, such as infinity, goes out as text. */
function column(type: string, values: Scalar[]): Typed {
  const typed = typedColumn(type, values);
  return typed[1].includes(undefined) ? [utf8(), values] : typed;
}

/** JSON, arrays and bytea must be their text. */
export function toArrow(fields: Field[], rows: Scalar[][]): Uint8Array {
  const columns = uniqueNames(fields).map((name, index) => {
    const [type, values] = column(
      fields[index]?.type ?? 'text',
      rows.map((row) => row[index] ?? null),
    );
    const built = columnFromArray(values, type, { maxBatchRows: BATCH_ROWS });
    return [name, built] as [string, typeof built];
  });
  const table = tableFromColumns(columns);
  for (const [index, field] of table.schema.fields.entries()) {
    const type = fields[index]?.type ?? '';
    const elementType = elementTypeOf(type);
    const marked = elementType ? childrenOf(field.type)[0] : field;
    if (marked?.type.typeId === Type.Utf8 && isJsonType(elementType ?? type))
      marked.metadata = new Map([[EXTENSION_KEY, JSON_EXTENSION]]);
  }
  return tableToIPC(table, { format: 'file' }) ?? new Uint8Array();
}
