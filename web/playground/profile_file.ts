// Opens a profile that the page or `hotshard --profile` saved.
import * as v from 'valibot';
import type { Profile } from '../../wasm/client/profile.ts';

const MOST_BYTES = 50e6;
const MOST_OPERATORS = 2000;

const list = <Item extends v.GenericSchema>(item: Item, most: number) =>
  v.pipe(v.array(item), v.maxLength(most));
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const worker = v.looseObject({
  busyMs: amount,
  peakMemoryBytes: amount,
  timeline: v.array(v.looseObject({ startMs: amount, endMs: amount })),
});
const counters = v.looseObject({
  node: v.number(),
  rowsIn: amount,
  rowsOut: amount,
  spillBytes: amount,
  fragments: amount,
  sentRows: v.optional(v.array(amount)),
});

/** The fields that the page reads. The canvas takes whatever else is missing as zero. */
const ProfileFile = v.looseObject({
  sql: v.string(),
  state: v.picklist(['running', 'done', 'failed', 'cancelled', 'timed_out']),
  error: v.optional(v.looseObject({ code: v.string(), message: v.string() })),
  durationMs: amount,
  timing: v.looseObject({
    planMs: amount,
    codegenMs: amount,
    compileMs: amount,
    executeMs: amount,
  }),
  code: v.looseObject({ wasmBytes: amount }),
  expressions: v.looseObject({
    dagNodes: amount,
    treeNodes: amount,
    nodes: v.array(v.looseObject({ position: v.optional(amount) })),
  }),
  operators: list(
    v.looseObject({ label: v.string(), skew: amount, perNode: v.array(counters) }),
    MOST_OPERATORS,
  ),
  perNode: list(worker, 16),
  advice: v.array(v.looseObject({ message: v.string(), sql: v.optional(v.string()) })),
});

function check(json: unknown): Profile {
  const version = (json as { version?: unknown } | null)?.version;
  if (typeof version !== 'number') throw new Error('it has no version');
  if (version !== 1)
    throw new Error(`it is in format ${version}, and this playground reads format 1`);
  const [issue] = v.safeParse(ProfileFile, json, { abortEarly: true }).issues ?? [];
  if (issue) throw new Error(`its field ${v.getDotPath(issue)} is missing or wrong`);
  return json as Profile;
}

export async function readProfiles(file: File): Promise<Profile[]> {
  try {
    if (file.size > MOST_BYTES) throw new Error('it is over 50 MB');
    const profiles = [JSON.parse(await file.text())].flat().map(check);
    if (profiles.length === 0) throw new Error('it is an empty list');
    return profiles;
  } catch (error) {
    const reason =
      error instanceof SyntaxError ? 'it is not complete JSON' : (error as Error).message;
    throw new Error(`${file.name} cannot be opened as a profile: ${reason}.`);
  }
}
