// The modules that web/build.mjs supplies.

declare module '*.css' {
  const text: string;
  export default text;
}

declare module 'built:canvas' {
  const load: () => Promise<import('./graphics.ts').CanvasModule>;
  export default load;
}

declare module 'built:lessons' {
  const lessons: import('../playground/lesson.ts').Lesson[];
  export default lessons;
}

/** Where the playground is, relative to the embed's script. */
declare const PLAYGROUND_PATH: string;
