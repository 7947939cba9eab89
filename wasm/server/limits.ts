// What one client may ask of the server. docs/server.md states them.
export const DEFAULT_MAX_CONNECTIONS = 100;
export const DEFAULT_LOGIN_MS = 10_000;
/** Beside the connections. A cancel request is one of these, and so gets through when it is full. */
export const MAX_LOGINS = 1000;
export const MAX_LOGIN_MESSAGE_BYTES = 10_000;
export const MAX_MESSAGE_BYTES = 128 * 2 ** 20;
export const MAX_STATEMENTS = 10_000;
export const MAX_STATEMENTS_BYTES = 16 * 2 ** 20;
/** That wait for a client whose implicit block may hold the write lock. */
export const MAX_UNREAD_BYTES = 512 * 2 ** 20;
export const MAX_PORTALS = 1000;
export const MAX_DATABASES = 1000;
