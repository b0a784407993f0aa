/**
 * Tells whether the user has gone on writing somewhere else since this call. A program that wants keys must then not
 * take the focus, or the rest of a line of code would become its input.
 */
export function watchWriting(own: HTMLElement, signal: AbortSignal): () => boolean {
  let isElsewhere = false;
  const note = (event: Event): void => {
    // The keys that started the run may repeat.
    if (event instanceof KeyboardEvent && (event.ctrlKey || event.metaKey)) return;
    isElsewhere = !own.contains(event.target as Node);
  };
  for (const type of ["keydown", "beforeinput", "pointerdown"]) addEventListener(type, note, { capture: true, signal });
  return () => isElsewhere && document.activeElement?.matches("input, textarea, [contenteditable]") === true;
}
