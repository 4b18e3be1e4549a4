/** Keeps the items whose text holds every word of the filter, in any order and case. */
export function filterItems<T>(items: T[], filter: string, textOf: (item: T) => string): T[] {
  const words = filter.toLowerCase().split(/\s+/);
  return items.filter((item) => {
    const text = textOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** The same by name, with the shortest first: they are the nearest to what was typed. */
export function bestMatches<T>(items: T[], filter: string, nameOf: (item: T) => string): T[] {
  if (filter.trim() === "") return items;
  return filterItems(items, filter, nameOf).sort((left, right) => nameOf(left).length - nameOf(right).length);
}
