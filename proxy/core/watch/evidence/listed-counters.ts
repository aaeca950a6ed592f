import {
  type ProcessEntry,
  type Root,
  readOperations,
  treeOf,
  withDescendants,
} from '@/proxy/core/transports/system/process-table';
import type { Counters, Counts } from './counters';

/** For macOS and Windows, which a program must be started to ask. They say only whether a process did anything. */
export class ListedCounters implements Counters {
  private roots: Root[] = [];
  private members: ProcessEntry[] = [];
  private state = '';
  private steps = 0;
  private gaps = 0;

  constructor(private readonly list = readOperations) {}

  add(root: Root): void {
    this.roots.push(root);
    this.gaps++;
  }

  async read(): Promise<Counts> {
    const ended = this.roots.filter(({ until }) => until !== undefined);
    const table = await this.list();
    if (table.length === 0) return { gaps: ++this.gaps, isHidden: true };
    this.members = withDescendants(table, [...this.members, ...this.roots.flatMap((root) => treeOf(table, root))]);
    this.roots = this.roots.filter((root) => !ended.includes(root));
    const state = this.members.map(({ pid, operations }) => `${pid}:${operations}`).join();
    if (state !== this.state) this.steps++;
    this.state = state;
    const isHidden = this.members.some(({ operations }) => !operations);
    return { gaps: this.gaps, isHidden, steps: this.steps, isStill: true };
  }
}
