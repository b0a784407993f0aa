import { h } from "../../src/integrations/widgets/dom.ts";
import { reporting } from "./notices.ts";

export interface Incoming {
  readonly path: string;
  readonly file: File;
}

const KEPT_MS = 60_000;

/** With a type that no browser shows, so that a guest's page or SVG cannot be opened under this site's origin. */
export function download(name: string, content: Uint8Array | Blob | string): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

export const bytesOf = async (file: Blob): Promise<Uint8Array> => new Uint8Array(await file.arrayBuffer());

const incoming = (file: File): Incoming => ({ path: file.name, file });

export function chooseFiles(take: (files: Incoming[]) => unknown): void {
  const onchange = (): unknown => reporting(() => take([...(input.files ?? [])].map(incoming)));
  const input: HTMLInputElement = h("input", { type: "file", multiple: true, onchange });
  input.click();
}

async function filesIn(entry: FileSystemEntry): Promise<Incoming[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Incoming[][] = [];
  for (;;) {
    // A reader gives a folder's entries a batch at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
}

/** Takes dropped files and folders, ahead of the editor, which would paste them. */
export function onDrop(target: HTMLElement, take: (files: Incoming[]) => unknown): void {
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    target.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    // The items can be read only during the event.
    const reading = [...event.dataTransfer.items].map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesIn(entry) : file ? [incoming(file)] : [];
    });
    reporting(async () => take((await Promise.all(reading)).flat()));
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    target.addEventListener(type, onDrag, { capture: true });
  }
}
