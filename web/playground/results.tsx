// The results pane: which statement is shown, its timing, and its rows.
import type { Profile } from '../../wasm/browser.ts';
import { formatTime } from '../ui/format.ts';
import { OutcomeView, summaryOf } from '../ui/outcome.tsx';
import { download, FORMATS } from './downloads.ts';
import type { Workbench } from './workbench.ts';

function Timing({ timing }: Pick<Profile, 'timing'>) {
  const parts = {
    plan: timing.planMs,
    generate: timing.codegenMs,
    compile: timing.compileMs,
    run: timing.executeMs,
  };
  return (
    <p class="timing">
      {Object.entries(parts).map(([name, ms]) => (
        <span key={name}>
          {name} <b>{formatTime(ms)}</b>{' '}
        </span>
      ))}
    </p>
  );
}

export function Results({ bench }: { bench: Workbench }) {
  const { outcome, run } = bench;
  if (!outcome) {
    return (
      <section class="results" aria-label="Results">
        <p class="hint">
          {bench.busy
            ? 'Preparing the tables…'
            : 'Press Run, or Ctrl+Enter, and the results appear here.'}
        </p>
      </section>
    );
  }
  const isUnderWay = run.outcomes.at(-1)?.running && run.statementCount > 1;
  return (
    <section class="results" aria-label="Results">
      <div class="bar">
        {run.outcomes.length > 1 && (
          <select
            aria-label="Statement"
            value={run.outcomes.indexOf(outcome)}
            onChange={(event) => bench.pick(run.outcomes[Number(event.currentTarget.value)])}
          >
            {run.outcomes.map(({ key, sql }, index) => (
              <option
                key={key}
                value={index}
              >{`${index + 1}. ${sql.slice(0, 200).replace(/\s+/g, ' ').slice(0, 48)}`}</option>
            ))}
          </select>
        )}
        <p class="summary" role="status" aria-busy={bench.busy}>
          {isUnderWay
            ? `Running statement ${run.outcomes.length} of ${run.statementCount}`
            : summaryOf(outcome)}
        </p>
        {outcome.command && outcome.fields.length > 0 && (
          <span>
            {FORMATS.map((format) => (
              <button
                type="button"
                class="plain"
                key={format}
                aria-label={`Download ${format}`}
                onClick={() => download(format, outcome).catch((error) => bench.fail(error))}
              >
                {format}
              </button>
            ))}
          </span>
        )}
      </div>
      {bench.fromFile && <pre class="hint">{outcome.sql}</pre>}
      <OutcomeView outcome={outcome} all={run.outcomes} />
      {outcome.profile && !outcome.running && <Timing timing={outcome.profile.timing} />}
    </section>
  );
}
