// Defines <hotshard-demo>. This is all that a page loads until a demo is in view or is run.
import type { Result } from '../../wasm/client/types.ts';
import theme from '../ui/theme.css';
import type { Demo } from './demo.tsx';
import frame from './frame.css';
import { followPageTheme } from './page_theme.ts';
import { sqlOf } from './source.ts';

const sheet = new CSSStyleSheet();
sheet.replaceSync(theme + frame);

export class HotshardDemo extends HTMLElement {
  readonly #frame = Object.assign(document.createElement('div'), { className: 'themed frame' });
  readonly #inView = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) this.#start();
  });
  readonly #sourceChanged = new MutationObserver(() => this.#showCode());
  #demo?: Promise<Demo>;
  #stopFollowing?: () => void;

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#frame);
  }

  connectedCallback(): void {
    this.#showCode();
    this.#stopFollowing = followPageTheme(this, (theme) => {
      this.#frame.dataset.theme = theme;
      this.#demo?.then(
        (demo) => demo.render(),
        () => {},
      );
    });
    // A parser or a framework may supply the text after the element is in place.
    this.#sourceChanged.observe(this, { childList: true, characterData: true, subtree: true });
    this.#inView.observe(this);
  }

  disconnectedCallback(): void {
    this.#inView.disconnect();
    this.#sourceChanged.disconnect();
    this.#stopFollowing?.();
    this.#demo?.then(
      (demo) => demo.destroy(),
      () => {},
    );
    this.#demo = undefined;
    this.#frame.replaceChildren();
  }

  /** Runs the set-up and the SQL on no other tables, and gives the last statement's result. */
  async run(): Promise<Result> {
    return (await this.#load()).run();
  }

  #showCode(): void {
    if (this.#demo) {
      this.#demo.then(
        (demo) => demo.reset(),
        () => {},
      );
      return;
    }
    const code = Object.assign(document.createElement('pre'), {
      textContent: sqlOf(this),
      tabIndex: 0,
    });
    this.#frame.replaceChildren(code);
  }

  async #start(): Promise<void> {
    this.#inView.disconnect();
    try {
      (await this.#load()).runOnce();
    } catch (error) {
      const textContent = `The demo could not be loaded: ${(error as Error).message}`;
      this.#frame.append(
        Object.assign(document.createElement('p'), { textContent, role: 'alert' }),
      );
    }
  }

  #load(): Promise<Demo> {
    this.#demo ??= import('./demo.tsx').then(({ Demo }) => new Demo(this, this.#frame));
    return this.#demo;
  }
}

if (!customElements.get('hotshard-demo')) customElements.define('hotshard-demo', HotshardDemo);
