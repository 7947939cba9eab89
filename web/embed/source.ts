// Reads SQL out of the page.

/** An element's text, without the indentation that its place in the HTML gave it. */
export function sqlOf(element: Element): string {
  const text =
    (element instanceof HTMLTemplateElement ? element.content : element).textContent ?? '';
  const lines = text
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent)).join('\n');
}
