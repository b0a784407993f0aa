import { type SocketCalls, socketCalls } from "../../../worker/net/socket-calls.ts";
import type { ProcessContext } from "./service.ts";

export type SocketsService = SocketCalls;

export default ({ process }: ProcessContext): SocketsService => socketCalls(process);
