// Intl knows the digits that people usually write, which for IDR and others are
// fewer than ISO 4217's. Scaling by those would show a price 100 times too high.
const CURRENCIES_BY_DIGITS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
}

const digitsOf = (code: string) =>
  Number(Object.entries(CURRENCIES_BY_DIGITS).find(([, codes]) => codes.split(' ').includes(code))?.[0] ?? 2)

// The default is not the device's locale, so that a server and a browser render the same text.
const localeOf = (code: string) => (code === 'IDR' ? 'id' : 'en')

/** An amount in ISO 4217 minor units as a buyer reads it: 25000000 is Rp250.000. */
export function formatAmount(cents: number, currency = 'IDR', locale?: string): string {
  if (!Number.isSafeInteger(cents)) throw new RangeError(`An amount is a whole number of minor units, not ${cents}.`)
  const code = currency.toUpperCase()
  const digits = digitsOf(code)
  const shown = code === 'IDR' && cents % 100 === 0 ? 0 : digits
  const format = new Intl.NumberFormat(locale ?? localeOf(code), {
    style: 'currency',
    currency: code,
    minimumFractionDigits: shown,
    maximumFractionDigits: shown,
  })
  // Indonesian spelling puts no space after "Rp"; the locale data does.
  return format.format(cents / 10 ** digits).replace(/Rp\s/, 'Rp')
}

/** Why `parseAmount` refused a text. The message is English, and fit to show to whoever typed it. */
export class AmountError extends RangeError {
  override readonly name = 'AmountError'

  constructor(
    readonly code: 'empty' | 'negative' | 'ambiguous' | 'unreadable' | 'too_large',
    message: string,
  ) {
    super(message)
  }
}

// Indonesians write 50rb and 1,5jt. Each word stands for this many zeros.
const RUPIAH_ZEROS: Record<string, number> = { k: 3, rb: 3, ribu: 3, jt: 6, juta: 6 }
const SHORTHAND = new RegExp(` ?(${Object.keys(RUPIAH_ZEROS).join('|')})$`)
const MAX_TEXT_LENGTH = 100

/** What a person typed, in ISO 4217 minor units: Rp50.000 is 5000000. It throws an AmountError rather than guess. */
export function parseAmount(text: string, currency = 'IDR', locale?: string): number {
  const code = currency.toUpperCase()
  const parts = new Intl.NumberFormat(locale ?? localeOf(code), { style: 'currency', currency: code, minimumFractionDigits: 2 }).formatToParts(1)
  const part = (type: string) => parts.find((candidate) => candidate.type === type)?.value ?? ''
  const example = formatAmount(50_000 * 10 ** digitsOf(code), code, locale)
  const unreadable = new AmountError('unreadable', `This is not an amount. Write it like ${example}.`)
  if (text.length > MAX_TEXT_LENGTH) throw unreadable

  const bare = withoutCurrency(text, [...(code === 'IDR' ? ['rupiah', 'Rp.', 'Rp'] : []), code, part('currency')])
  if (!bare) throw new AmountError('empty', `Enter an amount, such as ${example}.`)
  if (/^[-−]/.test(bare)) throw new AmountError('negative', 'The amount cannot be negative.')
  const word = code === 'IDR' ? SHORTHAND.exec(bare)?.[1] : undefined
  const number = word ? bare.replace(SHORTHAND, '') : bare
  const digits = digitsOf(code) + (word ? RUPIAH_ZEROS[word]! : 0)

  const [dotted, commaed] = [read(number, '.', ',', digits), read(number, ',', '.', digits)]
  const [local, foreign] = part('decimal') === ',' ? [commaed, dotted] : [dotted, commaed]
  const cents = local ?? foreign
  if (cents === undefined) throw unreadable
  // In rupiah, 50,000 and 50.00 may each be fifty or fifty thousand, and 1.500jt may be 1,5jt.
  const ambiguous = word ? cents !== (foreign ?? cents) : local === undefined && /^\d{1,3}[.,]\d+$/.test(number)
  if (ambiguous) throw new AmountError('ambiguous', `This can be read as two different amounts. Write it like ${example}.`)
  if (!Number.isSafeInteger(cents)) throw new AmountError('too_large', 'This amount is too large.')
  return cents
}

/** Lower case, with no currency at either end, no closing ",-" and none of the invisible marks of copied text. */
function withoutCurrency(text: string, names: string[]): string {
  const tidy = (raw: string) => raw.normalize('NFKC').replace(/\p{Cf}/gu, '').replace(/\s+/g, ' ').trim().toLowerCase()
  const whole = tidy(text)
  const lower = names.map(tidy)
  const before = lower.find((name) => whole.startsWith(name)) ?? ''
  const after = lower.find((name) => whole.endsWith(name)) ?? ''
  return whole.slice(before.length, whole.length - after.length).trim().replace(/(\d)[.,] ?[-–—]{1,2}$/, '$1')
}

/** Joins digits and never multiplies, since 19.99 * 100 is not 1999. */
function read(number: string, decimal: string, group: string, digits: number): number | undefined {
  const [, whole, fraction = ''] = new RegExp(`^(\\d+|[1-9]\\d{0,2}(?:[${group} ]\\d{3})+)(?:[${decimal}](\\d+))?$`).exec(number) ?? []
  return whole && fraction.length <= digits ? Number(whole.replace(/\D/g, '') + fraction.padEnd(digits, '0')) : undefined
}
