/** `id` is a hash of paths, modes and contents. `files` counts files and links. */
export interface SnapshotInfo {
  id: string;
  tags: string[];
  bytes: number;
  files: number;
  createdAt: number;
}
