import { createSequence } from './arrays.ts';

/** Union-find with path halving, over the integers from 0 to `count - 1`. */
export class DisjointSets {
  private readonly parents: Uint32Array;

  constructor(count: number) {
    this.parents = createSequence(count);
  }

  unite(a: number, b: number): void {
    this.parents[this.findRoot(a)] = this.findRoot(b);
  }

  /** Returns the representative of each element's set. */
  getRoots(): Uint32Array {
    return this.parents.map((_, element) => this.findRoot(element));
  }

  private findRoot(element: number): number {
    const { parents } = this;
    let root = element;
    for (; parents[root] !== root; root = parents[root]) parents[root] = parents[parents[root]];
    return root;
  }
}
