// Run installs React and serves this app.
// Then edit any file, and the preview follows.
import { useEffect, useState } from "react";

const SECONDS = 10;

export function App() {
  const [left, setLeft] = useState(0);
  const [turns, setTurns] = useState(0);
  const sand = { "--left": left / SECONDS };

  useEffect(() => {
    if (left === 0) return;
    const timer = setTimeout(setLeft, 1000, left - 1);
    return () => clearTimeout(timer);
  }, [left]);

  function turn() {
    console.log("Turn", turns + 1);
    setTurns(turns + 1);
    setLeft(SECONDS - left);
  }

  return (
    <main>
      <h1>Egg timer</h1>
      <div className="glass" style={sand} />
      <p>
        {left} s left. Turns: {turns}
      </p>
      <button type="button" onClick={turn}>
        Turn the glass
      </button>
    </main>
  );
}
