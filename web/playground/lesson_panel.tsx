// The open lesson's story, and the way through its steps.
import LESSONS from 'built:lessons';
import { SETUP_STEP, type Workbench } from './workbench.ts';

function Paragraph({ text }: { text: string }) {
  return (
    <p>
      {text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}

export function LessonPanel({ bench }: { bench: Workbench }) {
  if (!bench.open) return null;
  const { lesson, step } = bench.open;
  const following = lesson.steps[step + 1];
  const nextLesson = LESSONS[LESSONS.indexOf(lesson) + 1];
  const stepButton = (title: string, index: number) => (
    <button
      type="button"
      class="chip"
      key={index}
      aria-pressed={index === step}
      onClick={() => bench.openLesson(lesson.id, index)}
    >
      {title}
    </button>
  );
  const goOn = () => {
    if (following) bench.openLesson(lesson.id, step + 1);
    else if (nextLesson) bench.openLesson(nextLesson.id, 0);
    else bench.openOwn();
  };
  return (
    <section class="lesson" aria-label="Lesson">
      <h2>{lesson.setup.title}</h2>
      <div class="steps">
        {stepButton('The data', SETUP_STEP)}
        {lesson.steps.map(({ title }, index) => stepButton(title, index))}
      </div>
      {(lesson.steps[step] ?? lesson.setup).story.map((text) => (
        <Paragraph key={text} text={text} />
      ))}
      <button type="button" class="plain" onClick={goOn}>
        Next: {following?.title.replace(/^\w+: /, '') ?? nextLesson?.setup.title ?? 'your own SQL'}{' '}
        →
      </button>
    </section>
  );
}
