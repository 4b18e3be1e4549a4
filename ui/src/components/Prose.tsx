/** A message with its `backticked` parts set as code. Nothing else in it is interpreted. */
export function Prose({ text }: { text: string }) {
  return text
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
