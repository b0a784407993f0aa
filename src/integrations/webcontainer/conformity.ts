import type * as Original from "@webcontainer/api";
import type * as Ours from "./index.ts";

// Nothing imports this file. It fails the type check if code that was written for the original would not compile here.

type Fits<Expected, Given extends Expected> = Given;
type Public<Class> = Pick<Class, keyof Class>;

export type Checks = [
  Fits<Public<Original.WebContainer>, Ours.WebContainer>,
  Fits<(options?: Original.BootOptions) => Promise<Public<Original.WebContainer>>, typeof Ours.WebContainer.boot>,
  Fits<Pick<typeof Original, "auth" | "configureAPIKey" | "reloadPreview">, typeof Ours>,
  Fits<Ours.FileSystemTree, Original.FileSystemTree>,
  Fits<Original.FileSystemTree, Ours.FileSystemTree>,
  Fits<Ours.SpawnOptions, Original.SpawnOptions>,
  Fits<Ours.ExportOptions, Original.ExportOptions>,
];
