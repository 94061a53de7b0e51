import { useEffect, useState } from 'react';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** The time, renewed by default often enough for words like "2 minutes ago". */
export function useNow(everyMs = MINUTE / 4): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => {
      setNow(Date.now());
    }, everyMs);
    return () => {
      clearInterval(timer);
    };
  }, [everyMs]);
  return now;
}

/** "now", "2 h", "Mon", "Mar 3". */
export function shortAge(time: number, now: number): string {
  const age = now - time;
  if (age < MINUTE) return 'now';
  if (age < HOUR) return `${Math.floor(age / MINUTE)} min`;
  if (age < DAY) return `${Math.floor(age / HOUR)} h`;
  return new Date(time).toLocaleDateString(
    'en',
    age < 6 * DAY ? { weekday: 'short' } : { month: 'short', day: 'numeric' },
  );
}

/** "just now", "2 hours ago", "in 5 minutes". */
export function relativeTime(time: number, now: number): string {
  const distance = Math.abs(time - now);
  if (distance < MINUTE / 2) return 'just now';
  const [unit, size] =
    distance < 1.5 * HOUR
      ? (['minute', MINUTE] as const)
      : distance < DAY
        ? (['hour', HOUR] as const)
        : (['day', DAY] as const);
  return new Intl.RelativeTimeFormat('en').format(Math.round((time - now) / size), unit);
}
