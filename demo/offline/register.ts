/** Has the service worker keep the site. Without one, as over plain http, the playground works online only. */
export async function keepForOffline(): Promise<void> {
  if (import.meta.env.DEV) return;
  try {
    await navigator.serviceWorker.register("service-worker.js");
    const { active } = await navigator.serviceWorker.ready;
    // On a first visit, a runtime may be fetched before the worker is there to see it.
    new PerformanceObserver((list) => {
      const unseen = (list.getEntries() as PerformanceResourceTiming[]).filter(({ workerStart }) => workerStart === 0);
      for (const { name } of unseen) active?.postMessage(name);
    }).observe({ type: "resource", buffered: true });
  } catch (error) {
    console.warn("The playground will not work offline.", error);
  }
}
