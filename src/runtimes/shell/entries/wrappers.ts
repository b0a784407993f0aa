import { clear, stty, tput } from "../system/terminal.ts";
import { env, nice, nohup, sleep, timeout } from "../system/wrappers.ts";

export default { clear, env, nice, nohup, sleep, stdbuf: nice, stty, timeout, tput };
