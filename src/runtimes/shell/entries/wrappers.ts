import { env, nice, nohup, sleep, timeout } from "../system/wrappers.ts";

export default { env, nice, nohup, sleep, stdbuf: nice, timeout };
