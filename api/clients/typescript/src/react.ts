'use client'

import { createContext, createElement, useContext, useEffect, useMemo, useSyncExternalStore, type ReactElement, type ReactNode } from 'react'
import { formatAmount } from './amount.js'
import type { Sekali } from './client.js'
import { IDLE } from './intent.js'
import type { CheckoutState, Purchase } from './types.js'

const Client = createContext<Sekali | undefined>(undefined)

export function SekaliProvider({ client, children }: { client: Sekali; children?: ReactNode }): ReactElement {
  return createElement(Client.Provider, { value: client }, children)
}

export interface UseCheckout extends CheckoutState {
  /** Whether the status is `sending` or `pending`. */
  busy: boolean
  amountDisplay: string
  buy(options?: Omit<Purchase, 'amount_cents'>): Promise<CheckoutState>
  cancel(): Promise<CheckoutState>
  reset(): Promise<boolean>
}

/** The purchase of a course. It resumes on mount, and goes on after the component unmounts. */
export function useCheckout(courseId: string, amountCents: number, currency?: string): UseCheckout {
  const client = useContext(Client)
  if (!client) throw new Error('useCheckout needs a <SekaliProvider> above it.')
  const checkout = client.checkout(courseId)
  const state = useSyncExternalStore<CheckoutState>(checkout.subscribe, () => checkout.state, () => IDLE)

  useEffect(() => void checkout.resume(), [checkout])

  const actions = useMemo<Pick<UseCheckout, 'buy' | 'cancel' | 'reset'>>(
    () => ({
      buy: (options) => checkout.buy({ ...options, amount_cents: amountCents }),
      cancel: () => checkout.cancel(),
      reset: () => checkout.reset(),
    }),
    [checkout, amountCents],
  )
  return {
    ...state,
    ...actions,
    busy: state.status === 'sending' || state.status === 'pending',
    amountDisplay: formatAmount(amountCents, currency),
  }
}
