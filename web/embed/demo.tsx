// A demo once it has come to life: an editor, a picture and a result.
import { render } from 'preact';
import type { Database, ObjectRow, Result } from '../../wasm/browser.ts';
import { rowCountOf } from '../../wasm/client/row_count.ts';
import { decodeRows } from '../../wasm/client/values.ts';
import {
  WAREHOUSE_SETTINGS,
  type WarehouseSetting,
  warehouseNamed,
} from '../../wasm/client/warehouse.ts';
import { ClusterLog, REPLICA_COUNTS, type Replicas } from '../ui/cluster_log.ts';
import { Editor } from '../ui/editor.ts';
import { databaseBeside } from '../ui/file_shelf.ts';
import { encodeFragment } from '../ui/link.ts';
import { ErrorMessage, OutcomeView, summaryOf } from '../ui/outcome.tsx';
import parts from '../ui/parts.css';
import { type Failure, gapAfter, ScriptRun } from '../ui/script_run.ts';
import { VIEWS, type View, viewNamed } from '../ui/surface.ts';
import { Tabs } from '../ui/tabs.tsx';
import { VIEW_NAMES, Viewer } from '../ui/viewer.tsx';
import { fetchFiles, startWorkers } from './cluster.ts';
import { sqlOf } from './source.ts';

const sheet = new CSSStyleSheet();
sheet.replaceSync(parts);

/** Demos that come into view together run in turn, so that none distorts another's picture. */
let automaticRuns: Promise<unknown> = Promise.resolve();

export class Demo {
  readonly #host: HTMLElement;
  readonly #frame: HTMLElement;
  readonly #editor: Editor;
  #view: View;
  #run?: ScriptRun;
  #database?: Database;
  #log?: ClusterLog;
  #busy = false;
  #destroyed = false;
  /** A failure outside the reader's statements. */
  #problem?: Failure;
  #link = '';
  #frameRequest = 0;

  constructor(host: HTMLElement, frame: HTMLElement) {
    this.#host = host;
    this.#frame = frame;
    this.#view = viewNamed(host.getAttribute('view')) ?? 'load';
    const root = frame.getRootNode() as ShadowRoot;
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.splice(1, 0, sheet);
    this.#editor = new Editor({
      text: sqlOf(host),
      root,
      onRun: () => this.#runForReader(),
      onEdit: () => this.#updateLink(),
    });
    frame.replaceChildren();
    this.#draw();
    this.#updateLink();
  }

  async run(): Promise<Result> {
    this.#run?.stop();
    const run = new ScriptRun(() => this.render());
    [this.#run, this.#busy, this.#problem] = [run, true, undefined];
    this.render();
    const script = this.#editor.text;
    try {
      const error = await run.run(await this.#prepare(run), script);
      this.#editor.mark('sql-error', run.outcomes.at(-1), error?.position);
      if (error) throw error;
      return resultOf(run);
    } catch (error) {
      if (this.#run === run && error !== run.outcomes.at(-1)?.error)
        this.#problem = error as Failure;
      throw error;
    } finally {
      if (this.#run === run) this.#busy = false;
      this.render();
    }
  }

  runOnce(): void {
    automaticRuns = automaticRuns.then(() =>
      this.#run || this.#destroyed ? undefined : this.#runForReader(),
    );
  }

  reset(): void {
    this.#editor.text = sqlOf(this.#host);
    this.#view = viewNamed(this.#host.getAttribute('view')) ?? 'load';
    this.#log = undefined;
    this.#updateLink();
    this.#runForReader();
  }

  render(): void {
    if (!this.#destroyed) this.#frameRequest ||= requestAnimationFrame(() => this.#draw());
  }

  destroy(): void {
    this.#destroyed = true;
    cancelAnimationFrame(this.#frameRequest);
    this.#run?.stop();
    this.#database?.close();
    this.#editor.destroy();
    render(null, this.#frame);
  }

  /** The demo shows its own errors. */
  #runForReader(): Promise<unknown> {
    return this.run().catch(() => {});
  }

  get #nodes(): number {
    return Number(this.#host.getAttribute('nodes') ?? Math.max(4, this.#replicas));
  }

  get #replicas(): Replicas {
    const text = this.#host.getAttribute('replicas') ?? '1';
    const replicas = REPLICA_COUNTS.find((count) => count === Number(text));
    if (replicas) return replicas;
    throw new Error(
      `The demo's replicas is "${text}", but must be one of ${REPLICA_COUNTS.join(', ')}.`,
    );
  }

  get #warehouse(): WarehouseSetting | undefined {
    const name = this.#host.getAttribute('warehouse');
    if (name === null) return undefined;
    const warehouse = warehouseNamed(name.toLowerCase());
    if (warehouse) return warehouse;
    throw new Error(
      `The demo's warehouse is "${name}", but must be one of ${WAREHOUSE_SETTINGS.join(', ')}.`,
    );
  }

  get #setup(): string {
    const id = this.#host.getAttribute('setup');
    if (id === null) return '';
    const element = (this.#host.getRootNode() as Document | ShadowRoot).getElementById?.(id);
    if (!element)
      throw new Error(`The demo's setup attribute names "${id}", but no element has that id.`);
    return sqlOf(element);
  }

  async #prepare(run: ScriptRun): Promise<Database> {
    const view = this.#host.getAttribute('view');
    if (view !== null && !viewNamed(view))
      throw new Error(`The demo's view is "${view}", but must be one of ${VIEWS.join(', ')}.`);
    const setup = this.#setup;
    const files = (this.#host.getAttribute('files') ?? '').split(/,?\s+|,(?=\S)/).filter(Boolean);
    const [root, shelf] = await Promise.all([startWorkers(), fetchFiles(files)]);
    run.files = shelf;
    const database = await databaseBeside(root, {
      nodes: this.#nodes,
      replicas: this.#replicas,
      warehouse: this.#warehouse,
    });
    // The last database stays open until now, since its nodes may still be reporting on a runaway.
    const unwanted = this.#run === run && !this.#destroyed ? this.#database : database;
    if (unwanted !== database) this.#database = database;
    await unwanted?.close();
    await run.runUnseen(database, setup);
    // A reader who kills a node and presses Run wants to see the SQL run without it.
    const log = await ClusterLog.begin(database);
    for (const call of this.#log?.standingFaults ?? []) await log.inject(call);
    if (this.#run === run) this.#log = log;
    return database;
  }

  async #updateLink(): Promise<void> {
    try {
      const sql = this.#setup + gapAfter(this.#setup) + this.#editor.text;
      const fragment = await encodeFragment({
        sql,
        nodes: this.#nodes,
        replicas: this.#replicas,
        warehouse: this.#warehouse,
        view: this.#view,
      });
      const playground = this.#host.getAttribute('playground');
      const url =
        playground === null
          ? new URL(PLAYGROUND_PATH, import.meta.url)
          : new URL(playground, document.baseURI);
      this.#link = url.protocol.startsWith('http') ? new URL(fragment, url).href : '';
    } catch {
      this.#link = '';
    }
    this.render();
  }

  #draw(): void {
    this.#frameRequest = 0;
    const outcome = this.#run?.telling;
    const pickView = (view: View) => {
      this.#view = view;
      this.#updateLink();
    };
    const holdEditor = (element: HTMLElement | null) => {
      if (element && !element.firstChild) element.append(this.#editor.element);
    };
    render(
      <>
        <div class="editor" ref={holdEditor} />
        <div class="actions">
          <button type="button" class="primary" onClick={() => this.#runForReader()}>
            Run
          </button>
          <button type="button" disabled={!this.#busy} onClick={() => this.#run?.stop()}>
            Stop
          </button>
          <button type="button" onClick={() => this.reset()}>
            Reset
          </button>
          <p role="status" aria-busy={this.#busy}>
            {outcome && summaryOf(outcome)}
          </p>
          {this.#link && (
            <a href={this.#link} target="_blank" rel="noopener">
              Open in playground
            </a>
          )}
        </div>
        <div class="result">
          {this.#problem && <ErrorMessage error={this.#problem} />}
          {outcome && !this.#problem && (
            <OutcomeView outcome={outcome} all={this.#run?.outcomes ?? []} />
          )}
        </div>
        <Tabs label="View" names={VIEW_NAMES} current={this.#view} onPick={pickView} />
        <Viewer
          view={this.#view}
          dark={this.#frame.dataset.theme === 'dark'}
          profile={outcome?.profile}
          log={this.#log}
          runKey={outcome?.key ?? 0}
          waiting={this.#busy || !this.#run}
          onExpression={(position) => this.#editor.mark('sql-picked', outcome, position)}
        />
      </>,
      this.#frame,
    );
  }
}

function resultOf(run: ScriptRun): Result {
  const {
    rows = [],
    fields = [],
    command = '',
    affectedRows = 0,
    notices = [],
    profile,
    cutOff,
  } = run.outcomes.at(-1) ?? {};
  if (cutOff)
    throw Object.assign(new Error('The result is larger than a demo can hold.'), { code: '54000' });
  if (!profile) throw new Error('The demo holds no statement.');
  // The grid goes on showing the text of JSON and arrays, so a copy is parsed.
  const objects = decodeRows(
    rows.map((row) => [...row]),
    fields,
    {},
  ) as ObjectRow[];
  const rowCount = rowCountOf({ command, affectedRows }, rows.length);
  return { rows: objects, fields, command, rowCount, affectedRows, notices, profile };
}
