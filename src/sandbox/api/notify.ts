/** A listener's fault is its own: it must not fail the write or the run that it heard about. */
export async function notify<Event>(who: string, listener: (event: Event) => unknown, event: Event): Promise<void> {
  try {
    await listener(event);
  } catch (error) {
    console.error(`${who} listener threw:`, error);
  }
}
