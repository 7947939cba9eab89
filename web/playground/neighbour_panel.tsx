// What a lesson's other client measured, before the step and after it.
import { formatCount, formatTime } from '../ui/format.ts';
import type { Neighbour } from './neighbour.ts';

export function NeighbourPanel({ neighbour: { sql, before, after } }: { neighbour: Neighbour }) {
  if (!before || !after) return null;
  const slowest = Math.max(before.medianMs, after.medianMs);
  return (
    <table class="neighbour">
      <caption>
        A neighbour repeats <code>{sql}</code>
      </caption>
      <tbody>
        {Object.entries({ 'Before the script': before, 'After the script': after }).map(
          ([when, { reads, medianMs }]) => (
            <tr key={when}>
              <th scope="row">{when}</th>
              <td aria-hidden="true">
                <i style={{ width: `${(100 * medianMs) / slowest}%` }} />
              </td>
              <td>
                <b>{formatTime(medianMs)}</b>, the median of {formatCount(reads, 'read')}
              </td>
            </tr>
          ),
        )}
      </tbody>
    </table>
  );
}
