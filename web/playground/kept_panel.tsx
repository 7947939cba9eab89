// What the browser keeps of the user's work: its size, the way to delete it, and what is not kept.
import { useState } from 'preact/hooks';
import { formatBytes } from '../ui/format.ts';
import { Dialog, useLoaded } from './controls.tsx';
import type { OwnData } from './own_data.ts';
import type { Workbench } from './workbench.ts';

const totalBytes = ({ tableBytes, keptFiles }: OwnData) =>
  [...(keptFiles?.stored.values() ?? [])].reduce((sum, { size }) => sum + size, tableBytes);

/** They cannot be dismissed. A lesson keeps nothing anyway, so it shows none. */
export function UnkeptWarnings({ bench }: { bench: Workbench }) {
  if (bench.open) return null;
  const { tablesProblem, itemsProblem, keptFiles } = bench.own;
  const refused = keptFiles?.refused.map((name) => `“${name}”`).join(', ');
  const warnings = [
    tablesProblem && `${tablesProblem} A reload will lose the tables that you make in this tab.`,
    itemsProblem && `${itemsProblem} A reload will lose them.`,
    refused && `The browser would not store ${refused}, which you must add again after a reload.`,
  ];
  return (
    <>
      {warnings.filter(Boolean).map((text) => (
        <div class="message failed" role="alert" key={text}>
          <p>{text}</p>
        </div>
      ))}
    </>
  );
}

function KeptDialog({ bench, onClose }: { bench: Workbench; onClose: () => void }) {
  const { own } = bench;
  const { value: isPersistent } = useLoaded(async () => navigator.storage.persisted(), []);
  const erase = () => {
    if (!confirm('Delete all your tables, files and settings from this browser?')) return;
    bench.eraseOwn();
    onClose();
  };
  const removeFile = (name: string) => {
    own.files.put(name);
    own.keepFiles();
  };
  const settings = Object.entries(own.settings.values).map((setting) => setting.join(' = '));
  return (
    <Dialog title="Kept in this browser" onClose={onClose}>
      <div class="sheet">
        <table>
          <tbody>
            <tr>
              <th scope="row">Tables</th>
              <td colSpan={2}>{formatBytes(own.tableBytes)}</td>
            </tr>
            {[...(own.keptFiles?.stored ?? [])].map(([name, { size }]) => (
              <tr key={name}>
                <th scope="row">File {name}</th>
                <td>{formatBytes(size)}</td>
                <td>
                  <button
                    type="button"
                    class="plain"
                    aria-label={`Delete ${name}`}
                    onClick={() => removeFile(name)}
                  >
                    Delete
                  </button>
                </td>
              </tr>
            ))}
            <tr>
              <th scope="row">Settings</th>
              <td colSpan={2}>{settings.join(', ') || 'the defaults'}</td>
            </tr>
          </tbody>
        </table>
      </div>
      {isPersistent === false && (
        <p>
          This browser has not promised to keep them, and may clear them when its disk runs low. A
          private window clears them as it closes.
        </p>
      )}
      <div class="row">
        <button type="button" onClick={erase}>
          Delete everything
        </button>
        <p>Your scripts stay.</p>
      </div>
    </Dialog>
  );
}

export function KeptPanel({ bench }: { bench: Workbench }) {
  const [isOpen, setOpen] = useState(false);
  if (bench.open) return <p class="kept">A lesson’s tables are not kept.</p>;
  if (!bench.own.hasLock) return null;
  return (
    <div class="kept">
      <p>Kept in this browser: {formatBytes(totalBytes(bench.own))}</p>
      <button type="button" class="plain" onClick={() => setOpen(true)}>
        Show or delete
      </button>
      {isOpen && <KeptDialog bench={bench} onClose={() => setOpen(false)} />}
    </div>
  );
}
