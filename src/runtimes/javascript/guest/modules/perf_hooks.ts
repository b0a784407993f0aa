import { loadLazy } from "../core/lazy.ts";
import {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceResourceTiming,
} from "../performance/entries.ts";
import { PerformanceObserver, PerformanceObserverEntryList } from "../performance/observer.ts";
import { Performance, performance } from "../performance/performance.ts";

export default {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
  monitorEventLoopDelay: (options?: object): object => loadLazy("performance/histogram").monitorEventLoopDelay(options),
  createHistogram: (options?: object): object => loadLazy("performance/histogram").createHistogram(options),
  performance,
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
  },
};
