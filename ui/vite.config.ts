import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const IN_A_BROWSER = {
  setupFiles: ["e2e/setup.ts"],
  // Each test has its own engine and page, and loading Playwright anew takes a second for each file.
  isolate: false,
  testTimeout: 180_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000 } },
};

export default defineConfig({
  plugins: [react()],
  build: {
    // The CSP refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from the local binary, so splitting it would gain nothing.
    chunkSizeWarningLimit: 1400,
  },
  test: {
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts"] } },
      { test: { name: "e2e", include: ["e2e/*.test.ts"], maxWorkers: 3, ...IN_A_BROWSER } },
      { test: { name: "bench", include: ["e2e/*.bench.ts"], fileParallelism: false, ...IN_A_BROWSER } },
      { test: { name: "pictures", include: ["e2e/pictures.ts"], ...IN_A_BROWSER } },
    ],
  },
});
