// What the playground remembers across a reload. Tables are not among it.
import * as v from 'valibot';

const KEY = 'hotshard.playground';

const SavedState = v.object({
  version: v.literal(1),
  /** The text of "Your own SQL". */
  ownText: v.string(),
  /** Present while a lesson is open. Its text may have been edited. */
  lesson: v.optional(v.object({ id: v.string(), step: v.number(), text: v.string() })),
  theme: v.optional(v.picklist(['light', 'dark'])),
});
export type SavedState = v.InferOutput<typeof SavedState>;

export function loadState(): SavedState | undefined {
  try {
    return v.parse(SavedState, JSON.parse(localStorage.getItem(KEY) ?? ''));
  } catch {
    return undefined;
  }
}

/** False if the browser refused, as it does when storage is full or switched off. */
export function saveState(state: SavedState): boolean {
  try {
    localStorage.setItem(KEY, JSON.stringify(state));
    return true;
  } catch {
    return false;
  }
}
