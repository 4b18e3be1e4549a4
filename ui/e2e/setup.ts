/** Vitest runs this before each file, while it loads other modules only once for each worker. */

import { afterAll, beforeAll } from "vitest";
import { closeBrowser, launchBrowser } from "./browser";

beforeAll(launchBrowser);
afterAll(closeBrowser);
