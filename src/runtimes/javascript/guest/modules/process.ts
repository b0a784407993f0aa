import { process } from "../process/process.ts";

export default process;
