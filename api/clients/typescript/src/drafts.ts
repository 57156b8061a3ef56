import { newKey, type Keys } from './keys.js'
import type { Enrollment, Purchase } from './types.js'

/** What is known of a key that has made no order, as far as this device has heard. */
export interface Draft {
  /** A purchase that was sent under the key, and may yet take effect. */
  unanswered?: Purchase
  /** An order made under another key. Whatever is sent under this one must replace it, or both could be paid. */
  order?: string
}

/** The drafts of one checkout. Each is saved beside its key, whose own entry stays a bare UUID. */
export class Drafts {
  constructor(
    private readonly keys: Keys,
    private readonly name: string,
  ) {}

  async load(key: string): Promise<Draft | undefined> {
    const text = await this.keys.peek(`draft:${key}`)
    try {
      return text ? JSON.parse(text) : undefined
    } catch {
      // Without its draft a key counts as unanswered, which is the safe guess.
      return undefined
    }
  }

  save(key: string, draft: Draft): Promise<void> {
    return this.keys.put(`draft:${key}`, JSON.stringify(draft))
  }

  /** Records an answer, or with no draft forgets the key's. If that fails, the next look-up learns it again. */
  settle(key: string, draft?: Draft): Promise<void> {
    return this.keys.put(`draft:${key}`, draft && JSON.stringify(draft)).catch(() => {})
  }

  /** The saved key under which to replace an order that was being followed under `key`. Tabs that race get the same one. */
  async keyToReplace(key: string, order: string): Promise<string> {
    if ((await this.load(key))?.order === order) return key
    const next = newKey()
    // The draft comes first, so that no reload finds the new key without the old order.
    await this.save(next, { order })
    const saved = await this.keys.swap(this.name, key, next)
    await this.settle(saved === next ? key : next)
    return saved
  }
}

/** The purchase as it may be stored and shown. */
export function withoutToken(purchase: Purchase): Purchase {
  const { type, bank, wallet } = purchase.payment_method ?? {}
  const { amount_cents, voucher_code, replaces, renews, phone, whatsapp_opt_in } = purchase
  return { amount_cents, voucher_code, payment_method: type && { type, bank, wallet }, replaces, renews, phone, whatsapp_opt_in }
}

/** A purchase that says nothing of a renewal or a voucher keeps the one that the buyer had, and the voucher's total. */
export function keepingTerms(purchase: Purchase, had?: Pick<Purchase, 'amount_cents' | 'voucher_code' | 'renews'>): Purchase {
  const kept = { ...purchase, renews: purchase.renews ?? had?.renews }
  if (purchase.voucher_code !== undefined || !had?.voucher_code) return kept
  return { ...kept, voucher_code: had.voucher_code, amount_cents: had.amount_cents }
}

/** Whether the purchase is a renewal, and the order is not that renewal. Sekali trims an id and lowers its case. */
export function isOtherRenewal({ renews }: Purchase, order?: Enrollment): boolean {
  return !!renews && !!order && order.renews !== renews.trim().toLowerCase()
}
