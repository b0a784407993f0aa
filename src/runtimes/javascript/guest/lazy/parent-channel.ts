export { joinParent } from "../child-process/channel.ts";
