// Opens a profile that the page or `hotshard --profile` saved.
import * as v from 'valibot';
import type { Profile } from '../../wasm/client/profile.ts';
import { SavedProfileSchema } from './profile_schema.ts';

const MOST_BYTES = 50e6;

function check(json: unknown): Profile {
  const version = (json as { version?: unknown } | null)?.version;
  if (typeof version !== 'number') throw new Error('it has no version');
  if (version !== 1)
    throw new Error(`it is in format ${version}, and this playground reads format 1`);
  const [issue] = v.safeParse(SavedProfileSchema, json, { abortEarly: true }).issues ?? [];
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
