// Reads the leader's replies. A result's profile is most of its text, and few callers look at it,
// so it is parsed when it is first read.
import type { Profile } from './profile.ts';
import type { Reply } from './protocol.ts';
import { rowCountOf } from './row_count.ts';
import { asFrames } from './socket_protocol.ts';
import type { Field, Result, Summary } from './types.ts';

const RESULT_START = /^\{"id":\d+,"type":"result"/;
/** A result's last member. Inside a string its quotes would be escaped. */
const PROFILE_KEY = ',"profile":';

const decoder = new TextDecoder();

export function parseReply(bytes: ArrayBuffer): Reply {
  const frames = asFrames(bytes);
  if (frames) return frames;
  const text = decoder.decode(bytes);
  const end = RESULT_START.test(text) ? text.indexOf(PROFILE_KEY) : -1;
  if (end < 0) return JSON.parse(text);
  const reply = JSON.parse(`${text.slice(0, end)}}`);
  reply.profileText = text.slice(end + PROFILE_KEY.length, -1);
  return reply;
}

/** A stream has handed out its rows already, so it counts more than it gives here. */
export function resultOf<Row>(
  reply: Omit<Summary, 'profile'> & { profileText: string },
  fields: Field[],
  rows: Row[],
  returnedRows = rows.length,
): Result<Row> {
  const { command, affectedRows, notices, profileText } = reply;
  const rowCount = rowCountOf(reply, returnedRows);
  const result = { rows, fields, command, rowCount, affectedRows, notices };
  let profile: Profile | undefined;
  return Object.defineProperty(result, 'profile', {
    enumerable: true,
    configurable: true,
    get: () => {
      profile ??= JSON.parse(profileText);
      return profile;
    },
    set: (value) => {
      profile = value;
    },
  }) as Result<Row>;
}
