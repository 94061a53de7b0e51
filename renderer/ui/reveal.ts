/** The ref for the current row of a list, which scrolls into sight as it becomes that. */
export function reveal(row: Element | null): void {
  row?.scrollIntoView({ block: 'nearest' });
}
