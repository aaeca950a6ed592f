import { GrowingBytes } from '@/proxy/core/threads/growing-bytes';

/** Cuts a byte stream at line feeds. */
export class LineSplitter {
  private readonly unfinished = new GrowingBytes();

  constructor(private readonly onLine: (line: Buffer) => void) {}

  /** The size in bytes of the unfinished line. */
  get held(): number {
    return this.unfinished.size;
  }

  feed(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      if (this.held === 0) this.onLine(chunk.subarray(start, end));
      else {
        this.unfinished.add(chunk.subarray(start, end));
        this.flush();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.unfinished.add(chunk.subarray(start));
  }

  /** Emits the unfinished line, if there is one. */
  flush(): void {
    if (this.held > 0) this.onLine(this.take());
  }

  /** The first bytes of the unfinished line. */
  peek(size: number): Buffer {
    return this.unfinished.peek(size);
  }

  /** Removes the unfinished line, and returns it. */
  take(): Buffer {
    return this.unfinished.take();
  }
}
