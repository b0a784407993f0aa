import { missing } from "../core/errors.ts";
import { clientOf } from "../http/client.ts";

const createServer = missing("An HTTPS server (use http.createServer)");

export default { ...clientOf("https:"), createServer };
