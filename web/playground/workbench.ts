// The playground's state, and every action on it. The components only show it.
import LESSONS from 'built:lessons';
import { connect, type Database, type Profile } from '../../wasm/browser.ts';
import { Editor } from '../ui/editor.ts';
import { messageOf } from '../ui/format.ts';
import { decodeFragment, encodeFragment } from '../ui/link.ts';
import { newOutcome, type Outcome, ScriptRun } from '../ui/script_run.ts';
import { type View, viewNamed } from '../ui/surface.ts';
import { quoteText, readTables, type Table } from './catalog.ts';
import type { Lesson } from './lesson.ts';
import { readProfiles } from './profile_file.ts';
import { loadState, type SavedState, saveState } from './saved_state.ts';

/** The step number at which a lesson shows how its tables are made. */
export const SETUP_STEP = -1;

const MOST_SCRIPT_BYTES = 20e6;

const FIRST_TEXT = `-- Paste your DDL or drop a file on the page. Ctrl+Enter runs everything, or the selection.
CREATE TABLE IF NOT EXISTS orders (id int, customer int, total numeric(9,2))
  DISTRIBUTED BY (customer);
INSERT INTO orders SELECT i, i % 5, i % 997 FROM generate_series(1, 100000) g(i);
SELECT customer, count(*), sum(total) FROM orders GROUP BY customer ORDER BY customer;
`;

export type Tab = View | 'wasm';
type Setting = 'work_mem' | 'statement_timeout';

/** Lessons run in databases of their own, so that they never touch the user's tables. */
interface OpenLesson {
  lesson: Lesson;
  step: number;
  database?: Database;
  /** The tables that the lesson's own SQL made. */
  ownTables: Set<string>;
}

export class Workbench {
  readonly editor: Editor;
  readonly #changed: () => void;
  readonly #saved: SavedState;
  #root?: Promise<Database>;
  /** Actions run one at a time; this is the last one queued. */
  #queue: Promise<unknown> = Promise.resolve();
  #pending = 0;
  #picked?: Outcome;
  #resizing?: AbortController;

  open?: OpenLesson;
  run: ScriptRun;
  tab: Tab = 'load';
  nodes = 4;
  settings: Record<Setting, string> = { work_mem: '256MB', statement_timeout: '0' };
  tables: Table[] = [];
  pinned?: Profile;
  /** The run before a remedy: the lesson's first step, or the one whose advice was applied. */
  baseline?: Outcome;
  /** True while the outcomes come from a file, whose tables are not here. */
  fromFile = false;
  message?: { text: string; isError: boolean };

  constructor(changed: () => void) {
    this.#changed = changed;
    this.run = new ScriptRun(changed);
    const first = LESSONS[0];
    this.#saved = loadState() ?? {
      version: 1,
      ownText: FIRST_TEXT,
      lesson: first && { id: first.id, step: 0, text: first.steps[0]?.sql ?? '' },
    };
    this.editor = new Editor({
      text: this.#saved.ownText,
      onRun: () => this.runEditor(),
      onEdit: () => this.#save(),
    });
  }

  get busy(): boolean {
    return this.#pending > 0;
  }

  get outcome(): Outcome | undefined {
    return this.#picked ?? this.run.telling;
  }

  get theme(): 'light' | 'dark' {
    return (
      this.#saved.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light')
    );
  }

  update(changes: Partial<Pick<Workbench, 'tab' | 'pinned' | 'message'>>): void {
    Object.assign(this, changes);
    this.#changed();
  }

  pick(outcome: Outcome | undefined): void {
    this.#picked = outcome;
    this.#changed();
  }

  toggleTheme(): void {
    this.#saved.theme = this.theme === 'dark' ? 'light' : 'dark';
    saveState(this.#saved);
    this.#changed();
  }

  /** Opens what the address asks for, else what was open last time. A link's script is never run. */
  async openAddress(isFirst: boolean): Promise<void> {
    const [, id, step] = /^#lesson=([\w-]+)(?:\/(\d+))?$/.exec(location.hash) ?? [];
    const shared = await decodeFragment(location.hash).catch((error) => this.fail(error));
    const { message } = this;
    const last = this.#saved.lesson;
    if (shared) {
      if (!this.openOwn(shared.sql)) return;
      this.tab = shared.view ?? 'load';
      if (shared.nodes) this.resize(shared.nodes);
      if (shared.workMem) this.set('work_mem', shared.workMem);
      if (shared.timeout) this.set('statement_timeout', shared.timeout);
      this.update({
        message: {
          text: 'This script came with the link. Read it, then press Run.',
          isError: false,
        },
      });
    } else if (id) {
      this.openLesson(id, Number(step ?? 1) - 1);
    } else if (isFirst) {
      if (last && LESSONS.some((lesson) => lesson.id === last.id))
        this.openLesson(last.id, last.step, last.text);
      else this.openOwn();
      this.update({ message });
    }
  }

  /** False if the user chose to stay in the lesson. */
  openOwn(text = this.#saved.ownText): boolean {
    const wasInLesson = Boolean(this.open);
    if (!this.#leaveLesson()) return false;
    if (wasInLesson) this.pinned = undefined;
    this.baseline = undefined;
    this.editor.text = text;
    // A link's script replaces the saved text only once it has been edited.
    if (text === this.#saved.ownText) this.#save();
    this.#startRun();
    this.act(async (database) => {
      this.nodes = database.nodes;
    });
    return true;
  }

  /** Runs the step on fresh tables, unless `text` is an edited one, which waits for Run. */
  openLesson(id: string, wanted: number, text?: string): void {
    const lesson = LESSONS.find((each) => each.id === id);
    if (!lesson) {
      this.fail(new Error(`There is no lesson named "${id}".`));
      return;
    }
    const isNew = lesson !== this.open?.lesson;
    if (!this.#leaveLesson()) return;
    if (isNew) this.baseline = this.pinned = undefined;
    if (wanted === 0) this.baseline = undefined;
    const step = lesson.steps[wanted] ?? lesson.setup;
    const open: OpenLesson = { lesson, step: lesson.steps.indexOf(step), ownTables: new Set() };
    const isUnedited = (text ?? step.sql) === step.sql;
    this.open = open;
    this.tab = viewNamed(step.view) ?? 'load';
    this.editor.text = text ?? step.sql;
    this.#save();
    const run = this.#startRun();
    this.#enqueue(async () => {
      if (this.open !== open) return;
      open.database = await (await this.#connect()).database({ nodes: this.nodes });
      if (step !== lesson.setup) await open.database.exec(lesson.setup.sql, { signal: run.signal });
      if (isUnedited) await run.run(open.database, step.sql);
      if (open.step === 0 && this.open === open && !run.signal.aborted) this.baseline = run.telling;
    }).then(() => {
      open.ownTables = new Set(this.tables.map(({ name }) => name));
    });
  }

  runEditor(): void {
    const { script, offset } = this.editor.runnable;
    if (!this.run.outcomes.at(-1)?.running) this.runScript(script, offset);
  }

  runScript(script: string, offset = 0): void {
    // In a lesson, an edited step is still worth comparing with the first.
    if (!this.open) this.baseline = undefined;
    const run = this.#startRun();
    this.act(async (database) => {
      const error = await run.run(database, script, offset);
      this.editor.mark('sql-error', run.outcomes.at(-1), error?.position);
      if (run.statementCount === 0)
        this.message = { text: 'There is no statement to run.', isError: false };
    });
  }

  stop(): void {
    this.run.stop();
    this.#resizing?.abort();
  }

  /** Runs a remedy, and then the query again. A statement that wrote rows is not repeated. */
  apply(remedy: string, outcome: Outcome): void {
    const { sql, offset, fields, error } = outcome;
    this.baseline = outcome;
    const run = this.#startRun();
    this.act(async (database) => {
      if (
        !(await run.run(database, remedy)) &&
        (error || fields.length > 0) &&
        !/\breturning\b/i.test(sql)
      )
        await run.run(database, sql, offset);
    });
  }

  /** Adds a query on a new table below the editor's text, and runs it. */
  showTable(table: string, text: string): void {
    const query = `SELECT * FROM ${table} LIMIT 1000;`;
    const before = `${this.editor.text.trimEnd()}\n\n`.trimStart();
    this.editor.text = `${before}${query}\n`;
    this.#save();
    this.runScript(query, before.length);
    this.update({ message: { text, isError: false } });
  }

  set(name: Setting, value: string): void {
    this.act((database) =>
      database.query(`SET ${name} = ${value.trim() ? quoteText(value.trim()) : 'DEFAULT'}`),
    );
  }

  resize(nodes: number): void {
    this.act(async (database) => {
      this.#resizing = new AbortController();
      if (nodes !== database.nodes) await database.resize(nodes, { signal: this.#resizing.signal });
      this.nodes = nodes;
    });
  }

  /** Like a link's script, it waits for Run. */
  async openScript(file: File): Promise<void> {
    try {
      if (file.size > MOST_SCRIPT_BYTES) throw new Error('over the limit');
      this.openOwn(new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer()));
    } catch {
      this.fail(
        new Error(`${file.name} cannot be opened: a script is UTF-8 text of at most 20 MB.`),
      );
    }
  }

  async openProfile(file: File): Promise<void> {
    const profiles = await readProfiles(file).catch((error) => this.fail(error));
    if (!profiles) return;
    const outcomes = profiles.map((profile) => ({
      ...newOutcome(profile.sql),
      profile,
      error: profile.error && { name: 'Error', ...profile.error },
    }));
    this.#startRun().outcomes.push(...outcomes);
    this.fromFile = true;
    this.baseline = undefined;
    this.#changed();
  }

  async link(): Promise<string> {
    const { lesson, step = SETUP_STEP } = this.open ?? {};
    const sql = (lesson && step !== SETUP_STEP ? `${lesson.setup.sql}\n` : '') + this.editor.text;
    const { work_mem: workMem, statement_timeout: timeout } = this.settings;
    const fragment = await encodeFragment({
      sql,
      nodes: this.nodes,
      workMem,
      timeout,
      view: viewNamed(this.tab),
    });
    return new URL(fragment, location.href).href;
  }

  /** The database that the editor's text runs in. */
  async database(): Promise<Database> {
    return this.open?.database ?? this.#connect();
  }

  /** Queues work on the current database. A failure becomes the page's message. */
  act(work: (database: Database) => Promise<unknown>): Promise<unknown> {
    return this.#enqueue(async () => work(await this.database()));
  }

  #connect(): Promise<Database> {
    this.#root ??= connect({ nodes: this.nodes }).catch((error) => {
      this.#root = undefined;
      throw error;
    });
    return this.#root;
  }

  #enqueue(work: () => Promise<unknown>): Promise<unknown> {
    this.#pending++;
    this.#changed();
    this.#queue = this.#queue
      .then(work)
      .catch((error) => error?.code !== '57014' && this.fail(error))
      .then(() => (this.#pending === 1 ? this.#refresh() : undefined))
      .catch((error) => this.fail(error))
      .finally(() => {
        this.#pending--;
        this.#changed();
      });
    return this.#queue;
  }

  async #refresh(): Promise<void> {
    const database = await this.database();
    for (const name of ['work_mem', 'statement_timeout'] as const) {
      // SHOW fails in an aborted transaction, and the last value then still stands.
      const shown = await database
        .query(`SHOW ${name}`, [], { rowMode: 'array' })
        .catch(() => undefined);
      if (shown) this.settings[name] = String(shown.rows[0]?.[0]);
    }
    this.tables = await readTables(database);
    this.editor.setSchema(
      Object.fromEntries(
        this.tables.map(({ name, columns }) => [name, columns.map((column) => column.name)]),
      ),
    );
  }

  #startRun(): ScriptRun {
    this.run.stop();
    this.run = new ScriptRun(this.#changed);
    this.#picked = this.message = undefined;
    this.fromFile = false;
    this.editor.mark('sql-error');
    return this.run;
  }

  #leaveLesson(): boolean {
    const { open } = this;
    if (!open) return true;
    const added = this.busy ? [] : this.tables.filter(({ name }) => !open.ownTables.has(name));
    const names = added.map(({ name }) => name).join(', ');
    if (names && !confirm(`Leaving this step drops the tables that you made in it: ${names}.`)) {
      this.#changed();
      return false;
    }
    this.open = undefined;
    this.tables = [];
    this.#enqueue(async () => open.database?.close());
    return true;
  }

  #save(): void {
    const { open, editor } = this;
    if (!open) this.#saved.ownText = editor.text;
    this.#saved.lesson = open && { id: open.lesson.id, step: open.step, text: editor.text };
    // What is saved is now newer than the link, so a reload must not go back to that.
    if (location.hash) history.replaceState(null, '', location.pathname + location.search);
    if (!saveState(this.#saved))
      this.fail(new Error('The browser would not store the text, so a reload will lose it.'));
  }

  fail(error: unknown): undefined {
    this.update({ message: { text: messageOf(error), isError: true } });
  }
}
