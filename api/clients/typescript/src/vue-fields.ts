// Which of a form's fields may be written to the device.

export type Fields = Record<string, unknown>

const SECRET_WORDS = /(^|[^a-z])(password|passphrase|passcode|sandi|pin|otp|token|secret|card|cvv|cvc)([^a-z]|$)/

/** A copy of the data without secrets, the omitted fields, and what JSON would not give back, such as files. */
export function savableFields(data: object, omit: readonly string[] = []): Fields {
  const entries = Object.entries(data).filter(([name, value]) => !omit.includes(name) && isSavable(name, value))
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)))
}

function isSavable(name: string, value: unknown): boolean {
  if (SECRET_WORDS.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase())) return false
  if (typeof value !== 'object' || value === null) return true
  const plain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
  return plain && Object.entries(value).every(([inner, item]) => isSavable(inner, item))
}

export const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)
