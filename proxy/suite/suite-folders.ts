import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { YAML_NAME } from '@/lib/suite/file-kind';
import { FileTree } from '@/proxy/core/watch/file-tree';

/** Reports changes to the YAML files directly in some folders, and each new folder there. */
export class SuiteFolders {
  private readonly followed = new Set<string>();
  private readonly subfolders = new Set<string>();
  /** For a file that is reached through links, their paths. */
  private readonly links = new Map<string, Set<string>>();

  constructor(private readonly changed: (path: string) => void) {}

  /** `real` is where the file is, once links are followed. */
  followFile(path: string, real: string): void {
    if (real !== path) this.links.set(real, (this.links.get(real) ?? new Set<string>()).add(path));
    this.follow(dirname(path));
    this.follow(dirname(real));
  }

  follow(root: string): void {
    if (this.followed.has(root)) return;
    this.followed.add(root);
    const tree = new FileTree(
      { root, skips: (path, isFolder) => path !== root && (isFolder || !YAML_NAME.test(path)) },
      {
        touched: (path, isSkipped) => isSkipped && this.noteFolder(path),
        changed: (changes) => this.report(changes.map(({ path }) => path)),
        // The list is read again when the page gets the focus, and each write checks the digest.
        trouble: () => {},
      },
      false,
    );
    // A file may change between being read and being watched, so the first scan counts as a change.
    void tree.ready.then(() => this.report(tree.paths));
  }

  private report(paths: string[]): void {
    for (const path of paths.flatMap((each) => [each, ...(this.links.get(each) ?? [])])) this.changed(path);
  }

  private noteFolder(path: string): void {
    const isFolder = existsSync(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
    if (isFolder === this.subfolders.has(path)) return;
    if (isFolder) this.subfolders.add(path);
    else this.subfolders.delete(path);
    // What is being copied into it is given a moment to arrive.
    setTimeout(() => this.changed(path), 120);
  }
}
