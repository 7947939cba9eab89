// What a lesson's other clients measured after the step.
import { formatCount, formatTime } from '../ui/format.ts';
import type { Neighbour } from './neighbours.ts';

export function NeighbourPanel({ neighbours }: { neighbours: Neighbour[] }) {
  const slowest = Math.max(...neighbours.map(({ medianMs }) => medianMs));
  return (
    <table class="neighbour">
      <caption>
        The neighbours just after the script, each by the median of{' '}
        {formatCount(neighbours[0]?.reads ?? 0, 'read')}:
      </caption>
      <tbody>
        {neighbours.map(({ sql, medianMs }) => (
          <tr key={sql}>
            <th scope="row">
              <code>{sql}</code>
            </th>
            <td aria-hidden="true">
              <i style={{ width: `${(100 * medianMs) / slowest}%` }} />
            </td>
            <td>{formatTime(medianMs)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
