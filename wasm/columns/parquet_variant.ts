// Parquet's VARIANT as JSON, by VariantEncoding.md and VariantShredding.md of its specification.
// hyparquet's decoder turns a decimal into a double, and a time into a bare number.
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { unsupported } from '../client/errors.ts';
import { viewOf } from '../import/bytes.ts';
import * as read from './readings.ts';

/** The little-endian integer of `size` bytes. */
function unsigned(bytes: Uint8Array, at: number, size: number): number {
  return slice(bytes, at, size).reduceRight((sum, byte) => sum * 256 + byte, 0);
}

function signed(bytes: Uint8Array, at: number, size: number): bigint {
  const sum = slice(bytes, at, size).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(size * 8, sum);
}

function slice(bytes: Uint8Array, at: number, size: number): Uint8Array {
  if (size < 0 || at + size > bytes.length) throw new Error('a variant ends too soon');
  return bytes.subarray(at, at + size);
}

/** A variant's metadata is the dictionary of its objects' keys. */
function keyAt(metadata: Uint8Array, id: number): string {
  const header = unsigned(metadata, 0, 1);
  if ((header & 15) !== 1) throw unsupported(`version ${header & 15} of Parquet's VARIANT`);
  const size = (header >> 6) + 1;
  const entry = (index: number) => unsigned(metadata, 1 + index * size, size);
  if (id >= entry(0)) throw new Error('a variant has a key that its dictionary lacks');
  const [first, start] = [1 + (entry(0) + 2) * size, entry(id + 1)];
  return read.utf8Text(slice(metadata, first + start, entry(id + 2) - start));
}

type Primitive = (data: Uint8Array) => string;

const counted =
  (size: number, reading: read.Reading<bigint>): Primitive =>
  (data) =>
    read.jsonOf(reading, signed(data, 0, size));
const whole = (size: number) => counted(size, read.integer(size * 8, true));
const decimal =
  (size: number): Primitive =>
  (data) =>
    read.jsonOf(read.decimal(38, unsigned(data, 0, 1)), signed(data, 1, size));
const sized =
  (reading: read.Reading<Uint8Array>): Primitive =>
  (data) =>
    read.jsonOf(reading, slice(data, 4, unsigned(data, 0, 4)));

/** By their ids. */
const PRIMITIVES: Primitive[] = [
  () => 'null',
  () => 'true',
  () => 'false',
  whole(1),
  whole(2),
  whole(4),
  whole(8),
  (data) => read.jsonOf(read.DOUBLE, viewOf(data).getFloat64(0, true)),
  decimal(4),
  decimal(8),
  decimal(16),
  counted(4, read.converted(read.DATE, Number)),
  counted(8, read.timestamp(6, true)),
  counted(8, read.timestamp(6, false)),
  (data) => read.jsonOf(read.REAL, viewOf(data).getFloat32(0, true)),
  sized(read.BINARY),
  sized(read.UTF8),
  counted(8, read.time(6)),
  counted(8, read.timestamp(9, true)),
  counted(8, read.timestamp(9, false)),
  (data) => read.jsonOf(read.UUID, slice(data, 0, 16)),
];

const BASIC_TYPE = { primitive: 0, shortString: 1, object: 2, array: 3 };
const basicType = (value: Uint8Array) => unsigned(value, 0, 1) & 3;

/** The keys and JSON of an object's members. An array's have no keys. */
function membersOf(value: Uint8Array, metadata: Uint8Array): [key: string, json: string][] {
  const header = unsigned(value, 0, 1) >> 2;
  const isObject = basicType(value) === BASIC_TYPE.object;
  const countSize = header & (isObject ? 16 : 4) ? 4 : 1;
  const [offsetSize, idSize] = [(header & 3) + 1, isObject ? ((header >> 2) & 3) + 1 : 0];
  const count = unsigned(value, 1, countSize);
  const ids = slice(value, 1 + countSize, count * idSize);
  const offsets = slice(value, 1 + countSize + ids.length, (count + 1) * offsetSize);
  const data = value.subarray(1 + countSize + ids.length + offsets.length);
  return Array.from({ length: count }, (_, at) => [
    isObject ? keyAt(metadata, unsigned(ids, at * idSize, idSize)) : '',
    encodedJson(data.subarray(unsigned(offsets, at * offsetSize, offsetSize)), metadata),
  ]);
}

const objectJson = (members: string[][]) =>
  `{${members.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join(',')}}`;

function encodedJson(value: Uint8Array, metadata: Uint8Array): string {
  const header = unsigned(value, 0, 1) >> 2;
  switch (basicType(value)) {
    case BASIC_TYPE.shortString:
      return read.jsonOf(read.UTF8, slice(value, 1, header));
    case BASIC_TYPE.object:
      return objectJson(membersOf(value, metadata));
    case BASIC_TYPE.array:
      return `[${membersOf(value, metadata).map(([, json]) => json)}]`;
  }
  const primitive = PRIMITIVES[header];
  if (!primitive) throw unsupported(`the type ${header} inside Parquet's VARIANT`);
  return primitive(value.subarray(1));
}

/** Gives the JSON of a group of `value` and `typed_value`, or undefined if it has neither. */
type Shredded = (group: read.Members | null, metadata: Uint8Array) => string | undefined;
type LeafReading = (element: SchemaElement) => read.Reading;

const positionOf = ({ children }: SchemaTree, name: string) =>
  children.findIndex(({ element }) => element.name === name);

/** `rest` is the encoded value beside the typed one, which has an object's other members. */
function typedJson(node: SchemaTree, leafReading: LeafReading) {
  const [first] = node.children;
  const item = first?.element.repetition_type === 'REPEATED' && first.children[0];
  const parts = (item ? [item] : node.children).map((part) => shredded(part, leafReading));
  const leaf = first ? undefined : leafReading(node.element);
  return (typed: read.Members, rest: Uint8Array | undefined, metadata: Uint8Array): string => {
    if (rest && (leaf || item || basicType(rest) !== BASIC_TYPE.object))
      throw new Error('a variant has two values');
    if (leaf) return read.jsonOf(leaf, typed);
    const part = (at: number, group: unknown) => parts[at]?.(group as read.Members, metadata);
    if (item) return `[${(typed[0] as read.Members[]).map((each) => part(0, each[0]) ?? 'null')}]`;
    const own = node.children.flatMap(({ element }, at) => {
      const json = part(at, typed[at]);
      return json === undefined ? [] : [[element.name, json]];
    });
    const others = rest ? membersOf(rest, metadata) : [];
    return objectJson([...own, ...others.filter(([key]) => positionOf(node, key) < 0)]);
  };
}

function shredded(node: SchemaTree, leafReading: LeafReading): Shredded {
  const [valueAt, typedAt] = [positionOf(node, 'value'), positionOf(node, 'typed_value')];
  const typedNode = node.children[typedAt];
  const json = typedNode && typedJson(typedNode, leafReading);
  return (group, metadata) => {
    const value = (group?.[valueAt] ?? undefined) as Uint8Array | undefined;
    const typed = group?.[typedAt] ?? undefined;
    if (json && typed !== undefined) return json(typed as read.Members, value, metadata);
    return value && encodedJson(value, metadata);
  };
}

export function variantReading(node: SchemaTree, leafReading: LeafReading): read.Reading {
  const [json, metadataAt] = [shredded(node, leafReading), positionOf(node, 'metadata')];
  return read.nested(
    'jsonb',
    (group: read.Members) => json(group, group[metadataAt] as Uint8Array) ?? 'null',
  );
}
