// SQL as a tree of fragments. Each lists simpler ones that may stand in its place, which is all
// that the reducer needs to know.

export class Fragment {
  constructor(parts, simpler = []) {
    this.parts = parts;
    this.simpler = simpler;
  }

  toString() {
    return this.parts.join('');
  }
}

export function sql(strings, ...values) {
  return new Fragment(strings.flatMap((text, index) => [text, values[index] ?? '']));
}

export function or(fragment, ...simpler) {
  return new Fragment([fragment], simpler);
}

export function optional(fragment) {
  return or(fragment, '');
}

export function join(items, separator = ', ') {
  return new Fragment(items.flatMap((item, index) => (index > 0 ? [separator, item] : [item])));
}

/** Simplifies the tree in place, for as long as `stillFails` says so. */
export async function reduceFragment(fragment, stillFails) {
  if (!(fragment instanceof Fragment)) return;
  const { parts, simpler } = fragment;
  for (const candidate of simpler) {
    fragment.parts = [candidate];
    if (String(candidate) !== parts.join('') && (await stillFails())) {
      fragment.simpler = [];
      break;
    }
    fragment.parts = parts;
  }
  for (const part of fragment.parts) await reduceFragment(part, stillFails);
}
