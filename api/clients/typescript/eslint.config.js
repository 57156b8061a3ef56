import js from '@eslint/js'
import hooks from 'eslint-plugin-react-hooks'
import vue from 'eslint-plugin-vue'
import { defineConfig, globalIgnores } from 'eslint/config'
import ts from 'typescript-eslint'

const BROWSER = ['document', 'DOMParser', 'fetch', 'history', 'location', 'navigator', 'setTimeout', 'URLSearchParams', 'window']

// It runs from the repository's root, since ESLint looks at no file above the directory that it starts in.
export default defineConfig(
  globalIgnores(['**/dist', '**/src/schema.gen.ts']),
  js.configs.recommended,
  ts.configs.recommended,
  vue.configs['flat/essential'],
  { files: ['**/src/react.ts', '**/*.tsx'], extends: [hooks.configs.flat.recommended] },
  // The type checker finds undefined names.
  { files: ['**/*.vue'], languageOptions: { parserOptions: { parser: ts.parser } }, rules: { 'no-undef': 'off' } },
  {
    files: ['internal/console/assets/*.js'],
    languageOptions: { sourceType: 'script', globals: Object.fromEntries(BROWSER.map((name) => [name, 'readonly'])) },
  },
)
