// Hands a file to the browser's downloads.

export function saveFile(name: string, contents: Blob): void {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(contents);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
