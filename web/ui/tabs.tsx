// A row of tabs that the arrow keys move along.

interface Props<Key extends string> {
  label: string;
  names: Record<Key, string>;
  current: Key;
  onPick: (key: Key) => void;
}

export function Tabs<Key extends string>({ label, names, current, onPick }: Props<Key>) {
  const keys = Object.keys(names) as Key[];
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const index = (keys.indexOf(current) + move + keys.length) % keys.length;
    onPick(keys[index] ?? current);
    event.currentTarget.querySelectorAll('button')[index]?.focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {keys.map((key) => (
        <button
          type="button"
          role="tab"
          key={key}
          aria-selected={key === current}
          tabIndex={key === current ? 0 : -1}
          onClick={() => onPick(key)}
        >
          {names[key]}
        </button>
      ))}
    </div>
  );
}
