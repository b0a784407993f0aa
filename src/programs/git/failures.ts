import { Failure } from "../kit/messages.ts";

/** A failure whose message is printed as it is. */
export class GitFailure extends Failure {}

export const fatal = (message: string): GitFailure => new GitFailure(`fatal: ${message}`, 128);

export const refusal = (message: string, status = 1): GitFailure => new GitFailure(`error: ${message}`, status);

export const usage = (synopsis: string): GitFailure => new GitFailure(`usage: git ${synopsis}`, 129);

export const unsupported = (what: string): GitFailure => fatal(`${what} is not supported in this sandbox`);
