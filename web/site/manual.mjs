// Turns README.md and docs/ into the static site's manual. A fenced block that opens with
// "sql demo" becomes a live demo; what follows those words is its attributes.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { build } from 'esbuild';
import { Marked, Renderer } from 'marked';

const NOTICES = 'THIRD_PARTY_NOTICES.md';
const PAGES_OUTSIDE_DOCS = { 'README.md': 'docs/index.html', [NOTICES]: 'docs/notices.html' };

const pageOf = (source) => PAGES_OUTSIDE_DOCS[source] ?? source.replace(/\.md$/, '.html');
const slug = (text) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\d_ -]/gu, '')
    .replaceAll(' ', '-');

/** Copies a linked file of the repository into the site, and returns its address from docs/. */
function relink(href, source, site) {
  if (/^([a-z]+:|#)/i.test(href)) return href;
  const [file, anchor] = href.split('#');
  const path = posix.join(posix.dirname(source), file);
  const isPage = path in PAGES_OUTSIDE_DOCS || /^docs\/[^/]+\.md$/.test(path);
  if (!isPage && existsSync(path)) cpSync(path, join(site, path), { recursive: true });
  return posix.relative('docs', isPage ? pageOf(path) : path) + (anchor ? `#${anchor}` : '');
}

function renderBody(source, site) {
  const marked = new Marked({
    walkTokens(token) {
      if (token.type === 'link' || token.type === 'image')
        token.href = relink(token.href, source, site);
    },
    renderer: {
      heading({ tokens, depth, text }) {
        return `<h${depth} id="${slug(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      code(token) {
        const block = Renderer.prototype.code
          .call(this, token)
          .replace('<pre>', '<pre tabindex="0">');
        const [, attributes] = /^sql demo(.*)/.exec(token.lang ?? '') ?? [];
        return attributes === undefined
          ? block
          : `<hotshard-demo${attributes}>${block}</hotshard-demo>\n`;
      },
      table(token) {
        return `<div class="table" tabindex="0">${Renderer.prototype.table.call(this, token)}</div>`;
      },
    },
  });
  return marked.parse(readFileSync(source, 'utf8'));
}

function renderPage(page, pages) {
  const links = pages.map(
    (each) =>
      `<a href="${posix.basename(each.path)}"${each === page ? ' aria-current="page"' : ''}>${each.title}</a>`,
  );
  return `<!doctype html>
<html lang="en" class="themed">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title.replace(/<[^>]*>/g, '')}</title>
<link rel="icon" href="../icon.svg">
<link rel="stylesheet" href="manual.css">
<script type="module" src="../embed.js"></script>
<main>${page.body}</main>
<nav aria-label="Manual"><a class="playground" href="../index.html">Open the playground</a>${links.join('')}</nav>
</html>
`;
}

export async function writeManual(site) {
  mkdirSync(join(site, 'docs'), { recursive: true });
  const topics = existsSync('docs')
    ? readdirSync('docs')
        .filter((name) => name.endsWith('.md'))
        .sort()
    : [];
  const pages = ['README.md', ...topics.map((name) => `docs/${name}`), NOTICES]
    .filter(existsSync)
    .map((source) => {
      const body = renderBody(source, site);
      return {
        path: pageOf(source),
        body,
        title: /<h1[^>]*>(.*?)<\/h1>/.exec(body)?.[1] ?? source,
      };
    });
  for (const page of pages) writeFileSync(join(site, page.path), renderPage(page, pages));
  await build({
    entryPoints: ['web/site/manual.css'],
    outdir: join(site, 'docs'),
    bundle: true,
    minify: true,
    assetNames: '../fonts/[name]',
    loader: { '.woff2': 'file' },
  });
}
