// One statement's rows, notices or error.
import { describeLoad, loadProgress } from '../../wasm/import/progress.ts';
import { formatBytes, formatCount, formatTime } from './format.ts';
import { Grid } from './grid.tsx';
import { saveFile } from './save.ts';
import type { Failure, Outcome } from './script_run.ts';

export function ErrorMessage({ error }: { error: Failure }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div class="error" role="alert" tabIndex={0}>
      <p>
        <strong>{error.code ? `Error ${error.code}:` : 'Error:'}</strong> {error.message}
      </p>
      {error.detail && <p>{error.detail}</p>}
      {error.hint && (
        <p>
          <strong>Hint:</strong> {error.hint}
        </p>
      )}
    </div>
  );
}

export function summaryOf({
  running,
  error,
  cutOff,
  fields,
  rows,
  command,
  affectedRows,
  profile,
}: Outcome): string {
  const time = profile ? formatTime(profile.durationMs) : '';
  const load = running && profile && loadProgress(profile);
  if (load) return describeLoad(load);
  if (running)
    return ['Running', time, rows.length > 0 && formatCount(rows.length, 'row')]
      .filter(Boolean)
      .join(' · ');
  if (error) return time ? `Failed after ${time}` : 'Failed';
  if (cutOff)
    return `Stopped after ${formatCount(rows.length, 'row')}, which is all that the page can hold`;
  if (fields.length > 0) return `${formatCount(rows.length, 'row')} in ${time}`;
  if (!command) return `Took ${time}`;
  return `${command}${affectedRows ? `, ${formatCount(affectedRows, 'row')}` : ''} in ${time}`;
}

/** Notices and files come from the whole script, since they are easily missed in a statement that is not shown. */
export function OutcomeView({ outcome, all }: { outcome: Outcome; all: Outcome[] }) {
  const { error, fields, rows, key } = outcome;
  const notices = [
    ...new Set(all.flatMap((each) => each.notices ?? []).map(({ message }) => message)),
  ];
  return (
    <div class="outcome">
      {error && <ErrorMessage error={error} />}
      {all.map(
        ({ file }) =>
          file && (
            <button
              type="button"
              class="plain file"
              key={file}
              onClick={() => saveFile(file.name, file)}
            >
              Download {file.name} ({formatBytes(file.size)})
            </button>
          ),
      )}
      {notices.length > 0 && (
        <details class="notices" open={fields.length === 0 && !error}>
          <summary>{formatCount(notices.length, 'notice')}</summary>
          {notices.map((message) => (
            <p key={message}>{message}</p>
          ))}
        </details>
      )}
      {fields.length > 0 && (!error || rows.length > 0) && (
        <Grid key={key} fields={fields} rows={rows} label="Result rows" />
      )}
    </div>
  );
}
