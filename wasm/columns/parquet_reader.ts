// Reads a Parquet file's schema, and finds the chunks that hold some of its rows.
//
// hyparquet finds a field by its name, and converts by its annotation, through Dates and doubles. So it is
// shown a schema whose names are positions and whose values are physical, and parquet_types.ts gives
// them their meaning.
import { type DataType, struct, tableFromIPC } from '@uwdata/flechette';
import {
  type ColumnChunk,
  type FileMetaData,
  parquetMetadata,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { isFlatColumn } from 'hyparquet/src/schema.js';
import { viewOf } from '../import/bytes.ts';
import { refuseWideInteger } from './arrow_types.ts';
import { type Chunk, metadataOf } from './parquet_pages.ts';
import { flatRuns, nestedRuns } from './parquet_runs.ts';
import { isString, memberReadings, TYPES_KEY, WRITER_NAME } from './parquet_types.ts';
import {
  type Bytes,
  numbered,
  type RowRange,
  type Run,
  reusedBuffer,
  type Table,
} from './table.ts';

/** The metadata's length, and the magic number. */
const TAIL_BYTES = 8;
const INT96_BYTES = 12;

/** A string keeps its annotation, which tells it from other bytes. */
function physicalSchema({ element, children }: SchemaTree, position = 0): SchemaElement[] {
  const { type, type_length, repetition_type, num_children } = element;
  const own: SchemaElement = {
    name: String(position),
    type,
    type_length,
    repetition_type,
    num_children,
  };
  if (isString(element)) own.converted_type = 'UTF8';
  if (type === 'INT96')
    Object.assign(own, { type: 'FIXED_LEN_BYTE_ARRAY', type_length: INT96_BYTES });
  return [own, ...children.flatMap(physicalSchema)];
}

/** The path to each field that has values, in the order of a row group's chunks. */
const leafPaths = ({ children }: SchemaTree): SchemaTree[][] =>
  children.flatMap((child) =>
    child.children.length > 0 ? leafPaths(child).map((path) => [child, ...path]) : [[child]],
  );

/** Arrow's writers keep the schema that they started from, as an IPC message. */
function arrowOrigin({ key_value_metadata }: FileMetaData): DataType | undefined {
  const message = key_value_metadata?.find(({ key }) => key === 'ARROW:schema')?.value;
  try {
    const bytes = Uint8Array.from(atob(message ?? ''), (character) => character.charCodeAt(0));
    return struct(tableFromIPC(bytes).schema.fields);
  } catch (error) {
    refuseWideInteger(error);
    // Otherwise it is only a note, and Parquet's own types stand without it.
    return undefined;
  }
}

/** Another program may copy the note into a file with other columns, but then signs that itself. */
function notedTypes({ created_by, key_value_metadata }: FileMetaData): (string | null)[] {
  const note = key_value_metadata?.find(({ key }) => key === TYPES_KEY)?.value;
  return created_by === WRITER_NAME && note ? JSON.parse(note) : [];
}

function readMetadata(file: Bytes): FileMetaData {
  const tail = file.read(Math.max(file.size - TAIL_BYTES, 0), TAIL_BYTES);
  const isWhole = String.fromCharCode(...tail.subarray(4)) === 'PAR1';
  const size = TAIL_BYTES + (isWhole ? viewOf(tail).getUint32(0, true) : 0);
  return parquetMetadata(file.read(Math.max(file.size - size, 0), size), { geoparquet: false });
}

export function readParquet(file: Bytes, wanted: RowRange): Table {
  const metadata = readMetadata(file);
  const root = parquetSchema(metadata);
  const types = notedTypes(metadata);
  const columns = memberReadings(root, arrowOrigin(metadata)).map(({ name, reading }, at) => ({
    name,
    reading: { ...reading, type: types[at] ?? reading.type },
  }));
  const physical = parquetSchema({ schema: physicalSchema(root) });
  const names = leafPaths(root).map((path) => path.map(({ element }) => element.name).join('.'));
  const paths = leafPaths(physical);
  const groups = numbered(
    metadata.row_groups.map(({ columns, num_rows }) => ({ columns, rows: Number(num_rows) })),
  );
  if (groups.some((group) => group.columns.length !== paths.length))
    throw new Error('a row group does not match the schema');
  const range = { first: wanted.first, end: Math.min(wanted.end, groups.at(-1)?.end ?? 0) };

  function* runs(at: number): Iterator<Run> {
    const column = physical.children[at] as SchemaTree;
    const leaves = [...paths.entries()].filter(([, path]) => path[0] === column);
    const window = reusedBuffer();
    for (const { columns, rows, first } of groups) {
      const part = {
        first: Math.max(range.first - first, 0),
        end: Math.min(range.end - first, rows),
      };
      if (part.first >= part.end) continue;
      const chunks = leaves.map(([leaf, path]) => ({
        file,
        about: metadataOf(columns[leaf] as ColumnChunk),
        schemaPath: [physical, ...path],
        name: names[leaf] as string,
        rows,
        window,
      }));
      if (isFlatColumn([physical, column])) yield* flatRuns(chunks[0] as Chunk, part);
      else yield* nestedRuns(column, chunks, part);
    }
  }
  return { columns, range, runs };
}
