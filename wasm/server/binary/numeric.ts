// A numeric is digits in base 10,000, the power of the first, a sign, and the scale to show.
import { violation } from '../bytes.ts';
import type { Codec } from './codec.ts';

const NEGATIVE = 0x4000;
const SPECIAL: Record<string, number> = { NaN: 0xc000, Infinity: 0xd000, '-Infinity': 0xf000 };

export const NUMERIC: Codec = {
  read(reader) {
    const [count, weight, sign] = [reader.uint16(), reader.int16(), reader.uint16()];
    const scale = reader.uint16();
    const digits = Array.from({ length: count }, () => reader.uint16());
    const special = Object.keys(SPECIAL).find((name) => SPECIAL[name] === sign);
    if (special) return special;
    if ((sign !== 0 && sign !== NEGATIVE) || digits.some((digit) => digit > 9999))
      throw violation('invalid digit or sign');
    const group = (power: number) => String(digits[weight - power] ?? 0).padStart(4, '0');
    let text = sign ? '-' : '';
    for (let power = Math.max(weight, 0); power >= 0; power--) text += group(power);
    let fraction = '';
    for (let power = -1; fraction.length < scale; power--) fraction += group(power);
    return scale > 0 ? `${text}.${fraction.slice(0, scale)}` : text;
  },

  write(writer, text) {
    const [whole = '', fraction = ''] = text in SPECIAL ? [] : text.replace('-', '').split('.');
    const wholeGroups = Math.ceil(whole.length / 4);
    const aligned = whole.padStart(4 * wholeGroups, '0') + fraction;
    const groups = (aligned.match(/.{1,4}/g) ?? []).map((group) => Number(group.padEnd(4, '0')));
    const first = groups.findIndex(Boolean);
    const digits = groups.slice(first, groups.findLastIndex(Boolean) + 1);
    writer.int16(digits.length).int16(first < 0 ? 0 : wholeGroups - 1 - first);
    writer.int16(SPECIAL[text] ?? (text.startsWith('-') ? NEGATIVE : 0)).int16(fraction.length);
    for (const digit of digits) writer.int16(digit);
  },
};
