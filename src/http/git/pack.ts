/**
 * Reads the commits that git puts first in a pack. See gitformat-pack(5).
 * Each is known by the hash of its own bytes, so a false pack can hide a commit but cannot misstate one's parents.
 */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { constants, inflateSync } from "node:zlib";

const MAX_OBJECTS = 5000;
const MAX_UNPACKED_BYTES = 8 * 1024 * 1024;
const HEADER_BYTES = 12;
const ID_BYTES = 20;
const LONGEST_COPY_BYTES = 0x10000;
const KIND = { commit: 1, offsetDelta: 6, idDelta: 7 };
/** Git counts only the `parent` lines that directly follow `tree`. */
const PARENT_LINES = /^tree [0-9a-f]{40}\n((?:parent [0-9a-f]{40}\n)*)/;

/** Throws on reading past the end. */
class Cursor {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  byte(): number {
    return this.bytes.readUInt8(this.at++);
  }

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw new RangeError("The data ends early.");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Seven bits a byte, low bits first. */
  size(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Seven bits a byte, high bits first, with one added at each further byte. */
  distance(): number {
    for (let value = 0; ; value = (value + 1) * 128) {
      const byte = this.byte();
      value += byte & 127;
      if (byte < 128) return value;
    }
  }

  /** A little-endian number of which only the bytes marked in `mask` are stored. */
  sparse(mask: number): number {
    let value = 0;
    for (let place = 0; mask >> place; place++) if ((mask >> place) & 1) value += this.byte() * 256 ** place;
    return value;
  }

  inflate(size: number): Buffer {
    // Without `chunkSize`, each small commit would keep a 16 KiB buffer alive.
    const options = { info: true, maxOutputLength: size + 1, chunkSize: size + constants.Z_MIN_CHUNK };
    const inflated: unknown = inflateSync(this.bytes.subarray(this.at), options);
    const { buffer, engine } = inflated as { buffer: Buffer; engine: { bytesWritten: number } };
    this.at += engine.bytesWritten;
    return buffer;
  }
}

function applyDelta(base: Buffer, delta: Cursor, spend: (bytes: number) => number): Buffer {
  if (delta.size() !== base.length) throw new RangeError("The delta is for another base.");
  const result = Buffer.alloc(spend(delta.size()));
  for (let at = 0; at < result.length; ) {
    const code = delta.byte();
    if (code < 128) at += delta.take(code).copy(result, at);
    else {
      const from = delta.sparse(code & 15);
      at += base.copy(result, at, from, from + (delta.sparse((code >> 4) & 7) || LONGEST_COPY_BYTES));
    }
  }
  return result;
}

function* leadingCommits(pack: Cursor): Generator<[id: string, content: Buffer]> {
  let unpackedBytes = 0;
  const spend = (bytes: number): number => {
    unpackedBytes += bytes;
    if (!(unpackedBytes <= MAX_UNPACKED_BYTES)) throw new RangeError("The commits are too large.");
    return bytes;
  };
  const bases = new Map<number | string, Buffer>();
  const count = Math.min(pack.take(HEADER_BYTES).readUInt32BE(HEADER_BYTES - 4), MAX_OBJECTS);
  for (let index = 0; index < count; index++) {
    const offset = pack.at;
    const first = pack.byte();
    const kind = (first >> 4) & 7;
    const size = (first & 15) + (first < 128 ? 0 : pack.size() * 16);
    let content: Buffer;
    if (kind === KIND.commit) content = pack.inflate(spend(size));
    else if (kind === KIND.offsetDelta || kind === KIND.idDelta) {
      // Even with pack.window=0, git sends the deltas that an earlier fetch or gc left on disk.
      const base = bases.get(kind === KIND.idDelta ? pack.take(ID_BYTES).toString("hex") : offset - pack.distance());
      const delta = new Cursor(pack.inflate(spend(size)));
      if (!base) continue;
      content = applyDelta(base, delta, spend);
    } else return;
    const id = createHash("sha1").update(`commit ${content.length}\0`).update(content).digest("hex");
    bases.set(offset, content).set(id, content);
    yield [id, content];
  }
}

/** The parents of each commit that can be read from these first bytes of a pack. */
export function parentsIn(packStart: Buffer): Map<string, string[]> {
  const parents = new Map<string, string[]>();
  try {
    for (const [id, content] of leadingCommits(new Cursor(packStart))) {
      const lines = PARENT_LINES.exec(content.toString("latin1"))?.[1];
      parents.set(id, lines?.match(/[0-9a-f]{40}/g) ?? []);
    }
  } catch {
    // Whether the pack is cut short, damaged or too large, the commits read so far still stand.
  }
  return parents;
}
