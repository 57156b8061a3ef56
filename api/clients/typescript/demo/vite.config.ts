import { fileURLToPath } from 'node:url'
import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url))

export default defineConfig({
  plugins: [vue()],
  resolve: {
    alias: [
      { find: /^@sekali\/client$/, replacement: path('../src/index.ts') },
      { find: /^@sekali\/client\/(\w+)$/, replacement: path('../src/$1.ts') },
    ],
  },
  build: {
    rolldownOptions: { input: { checkout: path('index.html'), transfer: path('transfer.html') } },
  },
})
