// Which files a folder or a pattern stands for in COPY FROM.
import { SqlError, unsupported } from './errors.ts';

export interface FolderEntry {
  name: string;
  isFolder: boolean;
}

/** `folder` is empty or ends with a slash. Undefined where there is no such folder. */
export type ReadFolder = (folder: string) => Promise<FolderEntry[] | undefined>;

export interface Listing {
  /** `keys` come from the folders on the way that are named like `year=2024`. */
  files: { name: string; keys: { name: string; value: string | null }[] }[];
  notice?: string;
}

const MAX_PARTS = 10_000;
const MAX_FOLDERS = 100_000;
/** A link may lead back to a folder above it. */
const MAX_DEPTH = 32;
const NAMED_IN_NOTICE = 3;

/** Their folders keep the files of deleted rows too, and a log says which ones count. */
const TABLE_LOGS = new Map([
  ['_delta_log', 'a Delta Lake table'],
  ['.hoodie', 'a Hudi table'],
]);

const isPattern = (text: string) => /[*?]|\[.+\]/.test(text);
const isUnderscored = (name: string) => name.startsWith('_') && !name.includes('=');
/** By a dot, or as one of the logs and markers of Hadoop, Spark, Impala, Databricks and macOS. */
const isHidden = (name: string) =>
  !name.includes('=') &&
  /^\.|^_(SUCCESS|temporary|logs|(common_|spark_)?metadata|(started|committed)_\w+|impala_insert_staging|symlink_format_manifest|_MACOSX|delta_log)$/.test(
    name,
  );
const isMarker = (name: string) => /(manifest(\.json)?|\.crc|_\$folder\$|^SUCCESS)$/i.test(name);

/** What the programs that write parts leave beside them. */
export const holdsNoRows = (name: string) => isHidden(name) || isMarker(name);

/** The test of one name of a pattern. It backtracks to the last star only, so it is never slow. */
function matcher(pattern: string): (name: string) => boolean {
  const steps = (pattern.match(/\[[!^]?[^\]]+\]|./gsu) ?? []).map((step) => {
    if (step === '*') return undefined;
    const [, not, set] = /^\[([!^]?)(.+)\]$/su.exec(step) ?? [];
    const ranges = [...(set ?? '').matchAll(/(.)(?:-(.))?/gsu)];
    const isInSet = (letter: string) =>
      ranges.some(([, from = '', to = from]) => letter >= from && letter <= to);
    return (letter: string) =>
      set ? isInSet(letter) !== Boolean(not) : step === '?' || step === letter;
  });
  return (name) => {
    const letters = [...name];
    let [step, at, afterStar, starEnd] = [0, 0, -1, 0];
    while (at < letters.length) {
      if (step < steps.length && !steps[step]) [afterStar, starEnd] = [++step, at];
      else if (steps[step]?.(letters[at] as string)) [step, at] = [step + 1, at + 1];
      else if (afterStar >= 0) [step, at] = [afterStar, ++starEnd];
      else return false;
    }
    return steps.slice(step).every((rest) => !rest);
  };
}

/** Hive writes some characters as %2F, and a percent sign that starts no such code is itself. */
function unescaped(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (codes) => {
    try {
      return decodeURIComponent(codes);
    } catch {
      return codes;
    }
  });
}

/** Of the folders that the statement names itself, only the last run of keys counts. */
function keysOf(path: string, namedFolders: number): Listing['files'][number]['keys'] {
  const folders = path.split('/').slice(0, -1);
  const isKey = (folder: string) => folder.indexOf('=') > 0;
  const first = folders.slice(0, namedFolders).findLastIndex((folder) => !isKey(folder)) + 1;
  const keys = folders.slice(first).filter(isKey);
  const pairs = keys.map((folder) => {
    const at = folder.indexOf('=');
    return [unescaped(folder.slice(0, at)), unescaped(folder.slice(at + 1))] as const;
  });
  return [...new Map(pairs)].map(([name, value]) => ({
    name,
    value: value === '__HIVE_DEFAULT_PARTITION__' ? null : value,
  }));
}

const tooMany = (what: string) =>
  new SqlError({
    code: '54000',
    message: `one COPY cannot read ${what}`,
    hint: 'Load them with several statements in one transaction.',
  });

/** Hadoop and Spark pass over such a name, and a shell does not. */
const mayBeHidden = (name: string) =>
  new SqlError({
    code: '22023',
    message: `cannot tell whether "${name}" is one of the parts, since its name starts with _`,
    hint: 'Rename it, or write the pattern [!_]* to leave it out, or [_a-zA-Z0-9]* to load it.',
  });

class Walk {
  readonly files = new Set<string>();
  readonly skipped = new Set<string>();
  readonly #read: ReadFolder;
  readonly #signal?: AbortSignal;
  #folders = 0;

  constructor(read: ReadFolder, signal?: AbortSignal) {
    this.#read = read;
    this.#signal = signal;
  }

  /** Takes what `names` match below the folder. Once they run out, that is everything. */
  async visit(folder: string, names: string[], depth = 0): Promise<void> {
    this.#signal?.throwIfAborted();
    if (++this.#folders > MAX_FOLDERS) throw tooMany(`over ${MAX_FOLDERS} folders`);
    if (depth > MAX_DEPTH) throw tooMany(`folders over ${MAX_DEPTH} deep`);
    const [wanted = '*', ...rest] = names;
    if (wanted === '.' || wanted === '..') return this.visit(`${folder}${wanted}/`, rest, depth);
    if (wanted === '**') await this.visit(folder, rest, depth);
    if (wanted === '**' && rest.length === 0) return;
    const matches = matcher(wanted);
    for (const { name, isFolder } of (await this.#read(folder)) ?? []) {
      const table = names.length === 0 && TABLE_LOGS.get(name);
      if (table) throw unsupported(`COPY from ${table}`, 'Export its rows as plain Parquet files.');
      if (!matches(name) || (!isFolder && rest.length > 0)) continue;
      const isHiddenHere = isHidden(name) && !/^[._]/.test(wanted);
      if (isHiddenHere || (!isFolder && isMarker(name) && !isMarker(wanted)))
        this.skipped.add(folder + name);
      else if (isUnderscored(name) && !/^[_[]/.test(wanted)) throw mayBeHidden(folder + name);
      else if (isFolder)
        await this.visit(`${folder}${name}/`, wanted === '**' ? names : rest, depth + 1);
      else if (this.files.add(folder + name).size > MAX_PARTS)
        throw tooMany(`over ${MAX_PARTS} files`);
    }
  }
}

/** The folders that the slashes in these names make. */
export function foldersOf(names: Iterable<string>): ReadFolder {
  const folders = new Map<string, Map<string, FolderEntry>>();
  for (const path of names) {
    let folder = '';
    for (const step of path.match(/[^/]*\/|[^/]+/g) ?? []) {
      const entry = { name: step.replace('/', ''), isFolder: step.endsWith('/') };
      folders.set(folder, (folders.get(folder) ?? new Map()).set(step, entry));
      folder += step;
    }
  }
  return async (folder) =>
    folders.has(folder) ? [...(folders.get(folder)?.values() ?? [])] : undefined;
}

function skippedNotice(skipped: string[], root: string): string | undefined {
  if (skipped.length === 0) return undefined;
  const named = skipped.slice(0, NAMED_IN_NOTICE).map((name) => `"${name.slice(root.length)}"`);
  const more = skipped.length - named.length;
  return `skipped ${named.join(', ')}${more > 0 ? ` and ${more} more` : ''}, since hidden files, manifests and markers hold no rows`;
}

/**
 * From the first of the sources that has any. It has no files if `written` is neither a folder nor a
 * pattern.
 */
export async function listParts(
  written: string,
  sources: ReadFolder[],
  signal?: AbortSignal,
): Promise<Listing> {
  const asFolder = written.endsWith('/') ? written : `${written}/`;
  let failure = isPattern(written) ? `no file matches "${written}"` : undefined;
  for (const read of written === '' ? [] : sources) {
    const isFolder = (await read(asFolder)) !== undefined;
    if (!isFolder && !isPattern(written)) continue;
    const names = asFolder.split('/').slice(0, -1);
    const fixed = isFolder ? names.length : names.findIndex(isPattern);
    if (fixed < 0) continue;
    const root = names
      .slice(0, fixed)
      .map((name) => `${name}/`)
      .join('');
    const walk = new Walk(read, signal);
    await walk.visit(root, names.slice(fixed).filter(Boolean));
    if (isFolder) failure = `the folder "${written}" has no file to load`;
    if (walk.files.size === 0) continue;
    return {
      files: [...walk.files].sort().map((name) => ({ name, keys: keysOf(name, fixed) })),
      notice: skippedNotice([...walk.skipped].sort(), root),
    };
  }
  if (failure) throw new SqlError({ code: '58P01', message: failure });
  return { files: [] };
}
