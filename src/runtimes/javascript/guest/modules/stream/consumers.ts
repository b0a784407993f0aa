type Source = AsyncIterable<string | Uint8Array<ArrayBuffer>>;

async function blob(source: Source): Promise<Blob> {
  const chunks: BlobPart[] = [];
  for await (const chunk of source) chunks.push(chunk);
  return new Blob(chunks);
}

async function text(source: Source): Promise<string> {
  const decoder = new TextDecoder();
  let whole = "";
  for await (const chunk of source)
    whole += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  return whole + decoder.decode();
}

const arrayBuffer = async (source: Source): Promise<ArrayBuffer> => (await blob(source)).arrayBuffer();
const buffer = async (source: Source): Promise<Buffer> => Buffer.from(await arrayBuffer(source));
const json = async (source: Source): Promise<unknown> => JSON.parse(await text(source));

export default { arrayBuffer, blob, buffer, text, json };
