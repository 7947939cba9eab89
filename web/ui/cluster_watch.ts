// Keeps the Cluster view current, without asking the engine anything while nobody can see the view,
// or while nothing can change.
import type { RefObject } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ClusterLog } from './cluster_log.ts';
import { messageOf } from './format.ts';

const POLL_MS = 100;

function useInSight(element: RefObject<HTMLElement | null>): boolean {
  const [isOnScreen, setOnScreen] = useState(false);
  const [isHidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const onChange = () => setHidden(document.hidden);
    const observer = new IntersectionObserver((entries) =>
      setOnScreen(entries.at(-1)?.isIntersecting ?? false),
    );
    if (element.current) observer.observe(element.current);
    document.addEventListener('visibilitychange', onChange);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', onChange);
    };
  }, [element]);
  return isOnScreen && !isHidden;
}

/** `runKey` changes with each statement, which may be over before `isBusy` is seen to be true. */
export function useClusterWatch(
  log: ClusterLog | undefined,
  element: RefObject<HTMLElement | null>,
  isBusy: boolean,
  runKey: number,
) {
  const inSight = useInSight(element);
  const [, setSeen] = useState(log?.record);
  const [injections, setInjections] = useState(0);
  const [problem, setProblem] = useState('');
  useEffect(() => setProblem(''), [log, runKey]);
  useEffect(() => {
    if (!log || !inSight) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isWanted = true;
    const poll = async () => {
      // It fails only for a database that has been closed, and another is then on its way.
      const hasNews = await log.read().catch(() => undefined);
      if (!isWanted || hasNews === undefined) return;
      setSeen(log.record);
      if (isBusy || hasNews || !log.record.now.isSettled) timer = setTimeout(poll, POLL_MS);
    };
    poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [log, inSight, isBusy, runKey, injections]);
  return {
    record: log?.record,
    problem,
    async inject(call: string) {
      setProblem('');
      await log?.inject(call).catch((error) => setProblem(messageOf(error)));
      setInjections((count) => count + 1);
    },
  };
}
