// The console writes each phrase in both languages side by side, so the tests name it in English and look the other up.
import { readdirSync, readFileSync } from 'node:fs'

export type Language = 'en' | 'id'

const SOURCE = new URL('../../../../../internal/console/', import.meta.url)
const PAIR = /\b[tT]\(\s*"((?:[^"\\]|\\.)*)",\s*"((?:[^"\\]|\\.)*)"/g

const pairs = readdirSync(SOURCE)
  .filter((name) => /(?<!_templ|_test)\.(go|templ)$/.test(name))
  .flatMap((name) => [...readFileSync(new URL(name, SOURCE), 'utf8').matchAll(PAIR)])

/** Matches the whole of a phrase, with its values filled in. One English phrase may have several translations. */
export function phrase(language: Language, english: string, ...values: string[]): RegExp {
  const found = pairs.filter((pair) => pair[1] === english).map((pair) => pair[language === 'en' ? 1 : 2]!)
  if (!found.length) throw new Error(`The console never says "${english}".`)
  const filled = found.map((text) => values.reduce((text, value) => text.replace(/%[sd]/, value), text))
  return new RegExp(`^\\s*(${filled.map((text) => text.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&')).join('|')})\\s*$`)
}
