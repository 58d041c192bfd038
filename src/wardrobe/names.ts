/** Formats distinct names as a quoted list for a message, truncated after `maxCount`. */
export function formatNames(names: Iterable<string>, maxCount = 40): string {
  const quoted = [...new Set(names)].map((name) => `"${name}"`);
  const omittedCount = quoted.length - maxCount;
  return quoted.slice(0, maxCount).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
}

/** Returns `baseName`, with a numeric suffix as in three's loaders if it is in `usedNames`, and adds the result. */
export function createUniqueName(usedNames: Set<string>, baseName: string): string {
  let name = baseName;
  for (let suffix = 1; usedNames.has(name); suffix++) name = `${baseName}_${suffix}`;
  usedNames.add(name);
  return name;
}
