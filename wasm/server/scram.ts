// The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), without channel binding.
import { createHash, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from 'node:crypto';
import { violation } from './bytes.ts';

export const MECHANISM = 'SCRAM-SHA-256';
const ITERATIONS = 4096;

const hmac = (key: Buffer, text: string) => createHmac('sha256', key).update(text).digest();
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest();
const malformed = () => violation('malformed SCRAM message');

export interface Exchange {
  challenge: string;
  /** The server's last message, or nothing if the client does not know the password. */
  check(response: string): string | undefined;
}

export class Verifier {
  readonly #salt = randomBytes(16);
  readonly #storedKey: Buffer;
  readonly #serverKey: Buffer;

  constructor(password: string) {
    const salted = pbkdf2Sync(password.normalize('NFKC'), this.#salt, ITERATIONS, 32, 'sha256');
    this.#storedKey = sha256(hmac(salted, 'Client Key'));
    this.#serverKey = hmac(salted, 'Server Key');
  }

  start(greeting: string): Exchange {
    const [, header, bare, theirs] = /^([ny],,)(n=[^,]*,r=([^,]+)(?:,.*)?)$/s.exec(greeting) ?? [];
    if (!header) throw malformed();
    const nonce = theirs + randomBytes(18).toString('base64');
    const challenge = `r=${nonce},s=${this.#salt.toString('base64')},i=${ITERATIONS}`;
    const check = (response: string) => {
      const [, unsigned, written] = /^(.*),p=([^,]+)$/s.exec(response) ?? [];
      if (!`${unsigned},`.startsWith(`c=${btoa(header)},r=${nonce},`)) throw malformed();
      const proof = Buffer.from(written as string, 'base64');
      const signed = `${bare},${challenge},${unsigned}`;
      const key = hmac(this.#storedKey, signed).map((byte, at) => byte ^ (proof[at] ?? 0));
      if (!timingSafeEqual(sha256(Buffer.from(key)), this.#storedKey)) return undefined;
      return `v=${hmac(this.#serverKey, signed).toString('base64')}`;
    };
    return { challenge, check };
  }
}
