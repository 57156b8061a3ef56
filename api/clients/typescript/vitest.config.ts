import { defineConfig } from 'vitest/config'

// Only the browser project starts a server, so `vitest run --project unit` needs neither Go nor MongoDB.
export default defineConfig({
  test: {
    // The files spend much of their time waiting, and each test has its own learner, so they overlap even on two cores.
    maxWorkers: 3,
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'] } },
      {
        test: {
          name: 'browser',
          include: ['test/**/*.test.ts'],
          exclude: ['test/unit/**'],
          globalSetup: 'test/setup.ts',
          testTimeout: 90_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
})
