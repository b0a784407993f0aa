import { type SocketCalls, socketCalls } from "../../../worker/syscalls.ts";
import type { ProcessContext } from "./service.ts";

export type SocketsService = SocketCalls;

export default ({ process }: ProcessContext): SocketsService => socketCalls(process);
