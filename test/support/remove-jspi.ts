// The page tells its workers whether to use JSPI, so this makes a browser act as one that has none.
Reflect.deleteProperty(WebAssembly, "Suspending");
Reflect.deleteProperty(WebAssembly, "promising");
