// Intl knows the digits that people usually write, which for IDR and others are
// fewer than ISO 4217's. Scaling by those would show a price 100 times too high.
const CURRENCIES_BY_DIGITS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
}

/** An amount in ISO 4217 minor units as a buyer reads it: 25000000 is Rp250.000. */
export function formatAmount(cents: number, currency = 'IDR', locale?: string): string {
  if (!Number.isSafeInteger(cents)) throw new RangeError(`An amount is a whole number of minor units, not ${cents}.`)
  const code = currency.toUpperCase()
  const digits = Number(Object.entries(CURRENCIES_BY_DIGITS).find(([, codes]) => codes.split(' ').includes(code))?.[0] ?? 2)
  const shown = code === 'IDR' && cents % 100 === 0 ? 0 : digits
  // The default is not the device's locale, so that a server and a browser render the same text.
  const format = new Intl.NumberFormat(locale ?? (code === 'IDR' ? 'id' : 'en'), {
    style: 'currency',
    currency: code,
    minimumFractionDigits: shown,
    maximumFractionDigits: shown,
  })
  // Indonesian spelling puts no space after "Rp"; the locale data does.
  return format.format(cents / 10 ** digits).replace(/Rp\s/, 'Rp')
}
