interface Resource {
  dispose(): void;
}

/** Collects GPU resources, to dispose them together. */
export class ResourceTracker {
  private readonly resources: Resource[] = [];

  track<T extends Resource>(resource: T): T {
    this.resources.push(resource);
    return resource;
  }

  dispose(): void {
    for (const resource of this.resources.splice(0)) resource.dispose();
  }
}
