import { clear, stty, tput } from "../coreutils/system/terminal.ts";
import { env, nice, nohup, sleep, timeout } from "../coreutils/system/wrappers.ts";

export default { clear, env, nice, nohup, sleep, stdbuf: nice, stty, timeout, tput };
