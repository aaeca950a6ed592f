import { MAX_MESSAGE_BYTES } from '@/lib/base/limits';
import { collectBeforeGrowing, collectLater } from './garbage';
import { copyInto, join, LARGE_BYTES } from './large';

/** Only addresses are set aside for this many bytes. Memory is taken as they come. */
const RESERVED_BYTES = MAX_MESSAGE_BYTES + LARGE_BYTES;

/**
 * Bytes that arrive in chunks. Large ones go straight into shared memory that grows in place, since joining their
 * chunks at the end would hold them twice.
 */
export class GrowingBytes {
  size = 0;
  private chunks: Buffer[] = [];
  private memory?: SharedArrayBuffer;

  add(chunk: Buffer): void {
    const size = this.size + chunk.length;
    if (size < LARGE_BYTES) this.chunks.push(chunk);
    else {
      copyInto(Buffer.from(this.memoryFor(size), 0, size), chunk, this.size);
      collectBeforeGrowing(this.size, size);
    }
    this.size = size;
  }

  /** The first bytes. */
  peek(size: number): Buffer {
    const wanted = Math.min(size, this.size);
    return this.memory ? Buffer.from(this.memory, 0, wanted) : Buffer.concat(this.chunks.slice(0, size), wanted);
  }

  /** All the bytes, after which it is empty. */
  take(): Buffer {
    const { chunks, size, memory } = this;
    this.clear();
    if (memory) return Buffer.from(memory, 0, size);
    return chunks.length === 1 ? (chunks[0] as Buffer) : join(chunks, size);
  }

  clear(): void {
    if (this.memory) collectLater(this.size);
    this.chunks = [];
    this.size = 0;
    this.memory = undefined;
  }

  private memoryFor(size: number): SharedArrayBuffer {
    let { memory } = this;
    if (!memory || size > memory.maxByteLength) {
      const held = this.take();
      memory = new SharedArrayBuffer(size, { maxByteLength: Math.max(RESERVED_BYTES, 2 * size) });
      copyInto(Buffer.from(memory, 0, size), held, 0);
      this.size = held.length;
      this.memory = memory;
    }
    if (size > memory.byteLength) memory.grow(Math.min(size + LARGE_BYTES, memory.maxByteLength));
    return memory;
  }
}
