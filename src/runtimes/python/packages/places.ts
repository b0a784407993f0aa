import { STANDARD_LIBRARY } from "../library/library.ts";

// Where a distribution's files appear. guest/_sandglass/packages.py knows the first.
export const SITE_PACKAGES = `${STANDARD_LIBRARY}/site-packages`;
export const SHARED_LIBRARIES = `${STANDARD_LIBRARY}/shared-libraries`;
