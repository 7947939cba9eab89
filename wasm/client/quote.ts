// Writes users' text into SQL so that it stays text.

export const quoteLiteral = (text: string) => `'${text.replaceAll("'", "''")}'`;
