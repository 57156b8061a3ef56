// Runs the transfer page on Inertia 2, by swapping its script for one built against that version.
import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { BrowserContext } from 'playwright-core'
import { build, type Rolldown } from 'vite'

// Inertia 2 has no useHttp, and reads the first page from a script element only when asked.
const SHIM = `
  import { createInertiaApp as create } from 'inertia2'
  export { router, useForm } from 'inertia2'
  export const useHttp = undefined
  export const createInertiaApp = (options) => create({ ...options, defaults: { future: { useScriptElementForInitialPage: true } } })`

let built: Promise<Rolldown.RolldownOutput> | undefined

export async function serveInertia2(context: BrowserContext) {
  built ??= build({
    root: fileURLToPath(new URL('../../demo', import.meta.url)),
    logLevel: 'error',
    build: { write: false },
    plugins: [
      {
        name: 'inertia2',
        enforce: 'pre',
        resolveId: (id) => (id === '@inertiajs/vue3' ? '\0inertia2' : undefined),
        load: (id) => (id === '\0inertia2' ? SHIM : undefined),
      },
    ],
  }) as Promise<Rolldown.RolldownOutput>
  const chunks = (await built).output.filter((file) => file.type === 'chunk')

  // A file's name holds its hash, so the two builds' scripts are matched by what comes before it.
  await context.route('**/assets/*.js', (route) => {
    const name = basename(route.request().url())
    const chunk = chunks.find((candidate) => name.startsWith(`${candidate.name}-`))
    return chunk ? route.fulfill({ contentType: 'text/javascript', body: chunk.code }) : route.abort()
  })
}
