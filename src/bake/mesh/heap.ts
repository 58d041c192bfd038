/** A binary min-heap ordered by `cost`. */
export class MinHeap<Item extends { cost: number }> {
  private readonly items: Item[] = [];

  /** Infinity if the heap is empty. */
  get minCost(): number {
    return this.items.length ? this.items[0].cost : Infinity;
  }

  push(item: Item): void {
    const { items } = this;
    let i = items.length;
    for (; i > 0 && items[(i - 1) >> 1].cost > item.cost; i = (i - 1) >> 1) items[i] = items[(i - 1) >> 1];
    items[i] = item;
  }

  /** The heap must not be empty. */
  pop(): Item {
    const { items } = this;
    const root = items[0];
    const last = items.pop() as Item;
    let i = 0;
    for (let child = 1; child < items.length; child = i * 2 + 1) {
      if (child + 1 < items.length && items[child + 1].cost < items[child].cost) child++;
      if (items[child].cost >= last.cost) break;
      items[i] = items[child];
      i = child;
    }
    if (items.length) items[i] = last;
    return root;
  }
}
