export { renderDisplay } from "../widgets/display-view.ts";
