// Writes users' text into SQL so that it stays text.

/** A backslash is escaped, since what it means in a plain string depends on the settings. */
export const quoteLiteral = (text: string) =>
  `${text.includes('\\') ? 'E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;

export const quoteName = (name: string) => `"${name.replaceAll('"', '""')}"`;
