/** Loading is off a run's clock and is shared by later runs, so a dead connection must end by itself. */
const MAX_SILENCE_SECONDS = 30;

export async function fetchBytes(
  url: URL,
  onBytes: (count: number, totalBytes?: number) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  const controller = new AbortController();
  const giveUp = (): void => controller.abort(new Error(`nothing came for ${MAX_SILENCE_SECONDS} seconds`));
  let timer = setTimeout(giveUp, MAX_SILENCE_SECONDS * 1000);
  try {
    const response = await fetch(url, { signal: controller.signal });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk: Uint8Array, output: TransformStreamDefaultController<Uint8Array>): void {
        clearTimeout(timer);
        timer = setTimeout(giveUp, MAX_SILENCE_SECONDS * 1000);
        onBytes(chunk.length, Number(response.headers.get("content-length")) || undefined);
        output.enqueue(chunk);
      },
    });
    return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
  } catch (error) {
    // Some browsers put their own words in place of the reason.
    throw controller.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
  }
}
