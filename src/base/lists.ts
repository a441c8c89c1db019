/** The items by key, in the order in which each key first comes. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How often each item comes. */
export function tally<T>(items: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export type ChunkLimits<T> = {
  sizeOf: (item: T) => number;
  maxSize: number;
  /** Whether the item may follow the others of a chunk that has room for it. */
  mayJoin?: (chunk: [T, ...T[]], item: T) => boolean;
};

/** The items in order, in chunks of at most `maxSize`. An item that is larger than that has a chunk to itself. */
export function chunkBySize<T>(items: Iterable<T>, { sizeOf, maxSize, mayJoin }: ChunkLimits<T>): [T, ...T[]][] {
  const chunks: [T, ...T[]][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    const last = chunks.at(-1);
    if (last && size <= room && (mayJoin?.(last, item) ?? true)) last.push(item);
    else {
      chunks.push([item]);
      room = maxSize;
    }
    room -= size;
  }
  return chunks;
}

/** A function that does its work once for each key. Past `maxKeys` it starts afresh. */
export function remembering<T>(work: (key: string) => T, maxKeys = Infinity): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (known.size > maxKeys) known.clear();
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as T;
  };
}
