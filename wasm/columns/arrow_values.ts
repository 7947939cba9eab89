// Takes the values out of Flechette's batches. Its own accessors key a struct by name, replace bad
// UTF-8, lose the member that a union holds, and pass dates and nanoseconds through doubles.
import { type Batch as AnyBatch, type Column, IntervalUnit, Type } from '@uwdata/flechette';

/** The members that only some kinds of batch have. */
export type Batch = Omit<AnyBatch<unknown>, 'children'> & {
  children: Batch[];
  dictionary: Column<unknown>;
  typeIds: Int8Array;
  data: Uint8Array[];
  view(index: number): Uint8Array;
};

type Values = (index: number) => unknown;

export const outside = () => new Error('an offset points outside its buffer');

function range(batch: Batch, index: number, size: number): [start: number, end: number] {
  const { type, offsets, sizes } = batch;
  const start = 'stride' in type ? index * type.stride : Number(offsets[index]);
  let end = 'stride' in type ? start + type.stride : Number(offsets[index + 1]);
  if (sizes) end = start + Number(sizes[index]);
  if (!(start >= 0 && start <= end && end <= size)) throw outside();
  return [start, end];
}

function listValues(batch: Batch): Values {
  const [child] = batch.children as [Batch];
  const item = valuesOf(child);
  return (index) => {
    const [start, end] = range(batch, index, child.length);
    return Array.from({ length: end - start }, (_, at) => item(start + at));
  };
}

/** The first of `count` rising ends that lies past `index`. */
function firstPast(end: (at: number) => number, count: number, index: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (end(middle) > index) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A dictionary has a batch for each delta. */
function dictionaryValues({ dictionary: { data, offsets }, values: keys }: Batch): Values {
  const parts = data.map(valuesOf);
  const end = (part: number) => offsets[part + 1] as number;
  return (index) => {
    const key = Number(keys[index]);
    const part = firstPast(end, parts.length, key);
    return parts[part]?.(key - end(part - 1));
  };
}

function presentValues(batch: Batch): Values {
  const { type, values } = batch;
  switch (type.typeId) {
    case Type.Date:
      return (index) => values[index];
    case Type.Interval: {
      if (type.unit !== IntervalUnit.MONTH_DAY_NANO) break;
      const view = new DataView(values.buffer, values.byteOffset, values.byteLength);
      return (index) => [
        view.getInt32(index * 16, true),
        view.getInt32(index * 16 + 4, true),
        view.getBigInt64(index * 16 + 8, true),
      ];
    }
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Binary:
    case Type.LargeBinary:
    case Type.FixedSizeBinary:
      return (index) => values.subarray(...range(batch, index, values.length));
    case Type.Utf8View:
      return (index) => batch.view(index);
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
    case Type.ListView:
    case Type.LargeListView:
    case Type.Map:
      return listValues(batch);
    case Type.Struct: {
      const members = batch.children.map(valuesOf);
      return (index) => members.map((member) => member(index));
    }
    case Type.Union: {
      const members = batch.children.map(valuesOf);
      return (index) => {
        const member = type.typeMap[batch.typeIds[index] as number] as number;
        const value = members[member]?.(batch.offsets ? Number(batch.offsets[index]) : index);
        return value === null || value === undefined ? value : [member, value];
      };
    }
    case Type.RunEndEncoded: {
      const [ends, runs] = batch.children as [Batch, Batch];
      const [end, run] = [(at: number) => Number(ends.values[at]), valuesOf(runs)];
      return (index) => run(firstPast(end, ends.length, index));
    }
    case Type.Dictionary:
      return dictionaryValues(batch);
  }
  return (index) => batch.value(index);
}

/** Gives a struct as its members' values, and a union as its member's position and value. */
export function valuesOf(anyBatch: AnyBatch<unknown> | Batch): Values {
  const batch = anyBatch as Batch;
  const present = presentValues(batch);
  const hasNulls = batch.nullCount > 0 && batch.validity !== undefined;
  if (hasNulls && batch.validity.length * 8 < batch.length) throw outside();
  return (index) => {
    if (!(index >= 0 && index < batch.length)) throw outside();
    return hasNulls && !batch.isValid(index) ? null : present(index);
  };
}
