import { useEffect, useState } from "react";

const URGENT_SECONDS = 10;

export function TimeLeft({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((until - now) / 1000));
  return (
    <span className="time-left" role="timer" data-tone={seconds <= URGENT_SECONDS ? "danger" : "neutral"}>
      Denied in {seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`}
    </span>
  );
}
