// A file of values by key, from which a reader takes a few without reading the rest.
// It holds a table of where each bucket ends, then the buckets. Each record is a line: the key, a tab and the value.

import fs from "node:fs";
import { writeWithoutFsync } from "../../base/files.ts";

/** Neither keys nor values hold a line feed or a tab. */
export type KeyValueFile = { get: (key: string) => string | undefined; close: () => void };

const BUCKETS = 4096;
const OFFSET_BYTES = 4;
const TABLE_BYTES = BUCKETS * OFFSET_BYTES;

function bucketOf(key: string): number {
  let sum = 0;
  for (let at = 0; at < key.length; at++) sum = (sum * 31 + key.charCodeAt(at)) % 1_000_003;
  return sum % BUCKETS;
}

/** Undefined where the file is missing, unreadable or cut short. */
export function openKeyValueFile(file: string): KeyValueFile | undefined {
  let descriptor: number;
  try {
    descriptor = fs.openSync(file, "r");
  } catch {
    return undefined;
  }
  const close = (): void => fs.closeSync(descriptor);
  const read = (from: number, to: number): Buffer => {
    const bytes = Buffer.allocUnsafe(to - from);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, to - from, from));
  };
  const { size } = fs.fstatSync(descriptor);
  const table = size >= TABLE_BYTES ? read(0, TABLE_BYTES) : Buffer.alloc(TABLE_BYTES, 0xff);
  const endOf = (bucket: number): number => (bucket < 0 ? TABLE_BYTES : table.readUInt32LE(bucket * OFFSET_BYTES));
  const get = (key: string): string | undefined => {
    const bucket = bucketOf(key);
    const bytes = read(endOf(bucket - 1), endOf(bucket));
    const at = bytes.indexOf(`\n${key}\t`);
    return at < 0 ? undefined : bytes.toString("utf8", bytes.indexOf(9, at) + 1, bytes.indexOf(10, at + 1));
  };
  if (endOf(BUCKETS - 1) === size) return { get, close };
  close();
  return undefined;
}

/** Replaces the file whole, so it needs no lock. */
export function writeKeyValueFile(file: string, records: Map<string, string>): void {
  const texts = Array.from({ length: BUCKETS }, () => "\n");
  for (const [key, value] of records) texts[bucketOf(key)] += `${key}\t${value}\n`;
  const buckets = texts.map((text) => Buffer.from(text));
  const table = Buffer.alloc(TABLE_BYTES);
  let end = TABLE_BYTES;
  for (const [bucket, { length }] of buckets.entries()) {
    end += length;
    table.writeUInt32LE(end, bucket * OFFSET_BYTES);
  }
  writeWithoutFsync(file, Buffer.concat([table, ...buckets]));
}
