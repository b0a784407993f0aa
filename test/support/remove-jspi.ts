// The page tells its workers whether to use JSPI, so this makes Chromium act as a browser that has none.
Reflect.deleteProperty(WebAssembly, "Suspending");
Reflect.deleteProperty(WebAssembly, "promising");
