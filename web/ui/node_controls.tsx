// The buttons above each node of the Cluster view. A button that has done its harm offers the cure,
// so the keyboard's focus can stay where it is.
import { type ClusterRecord, faults, hasMajorities } from './cluster_log.ts';

interface Props {
  cluster: ClusterRecord['now'];
  /** Whether the rows are the user's own, and no stored file would bring them back. */
  guardsRows?: boolean;
  onCall: (call: string) => void;
}

export function NodeControls({ cluster, guardsRows, onCall }: Props) {
  const wipe = (node: number, button: HTMLElement) => {
    const warning = `Without node ${node}, some shard has no majority. Wipe it, and risk your rows?`;
    if (guardsRows && !hasMajorities(cluster, node) && !confirm(warning)) return;
    // This button is about to go, and the first to become Restart.
    button.parentElement?.querySelector('button')?.focus();
    onCall(faults.wipe(node));
  };
  return (
    <div class="node-controls">
      {cluster.nodes.map(({ node, state, slowFactor }) => {
        const control = (name: string, label: string, call: string, isCure = false) => (
          <button
            type="button"
            class={isCure ? 'cure' : ''}
            aria-label={label}
            title={call}
            onClick={({ currentTarget }) =>
              call === faults.wipe(node) ? wipe(node, currentTarget) : onCall(call)
            }
          >
            {name}
          </button>
        );
        return (
          <fieldset key={node}>
            <legend>node {node}</legend>
            {state === 'killed'
              ? control('Restart', `Restart node ${node}`, faults.restart(node), true)
              : control('Kill', `Kill node ${node}`, faults.kill(node))}
            {state !== 'killed' && (
              <>
                {control('Wipe', `Wipe node ${node}`, faults.wipe(node))}
                {state === 'isolated'
                  ? control('Heal', 'Heal the network', faults.heal(), true)
                  : control('Isolate', `Isolate node ${node}`, faults.isolate(node))}
                {slowFactor > 1
                  ? control('Fast', `Make node ${node} fast again`, faults.hasten(node), true)
                  : control('Slow', `Slow node ${node}`, faults.slow(node))}
              </>
            )}
          </fieldset>
        );
      })}
    </div>
  );
}
