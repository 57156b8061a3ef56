'use client'

import { createContext, createElement, useContext, useEffect, useInsertionEffect, useMemo, useRef, useSyncExternalStore, type ReactElement, type ReactNode } from 'react'
import { formatAmount } from './amount.js'
import type { Sekali } from './client.js'
import { IDLE } from './intent.js'
import { checkoutNotice } from './notice.js'
import { holdPresses } from './press.js'
import type { CheckoutState, Purchase } from './types.js'

const Client = createContext<Sekali | undefined>(undefined)

export function SekaliProvider({ client, children }: { client: Sekali; children?: ReactNode }): ReactElement {
  return createElement(Client.Provider, { value: client }, children)
}

export interface UseCheckout extends CheckoutState {
  /** Whether the status is `sending` or `pending`. */
  busy: boolean
  amountDisplay: string
  /** What to tell the buyer, in English. */
  notice?: string
  buy(options?: Omit<Purchase, 'amount_cents'>): Promise<CheckoutState>
  replace(options?: Omit<Purchase, 'amount_cents'>): Promise<CheckoutState>
  adopt(): Promise<CheckoutState>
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

  const actions = useMemo<Pick<UseCheckout, 'buy' | 'replace' | 'adopt' | 'cancel' | 'reset'>>(
    () => ({
      buy: (options) => checkout.buy({ ...options, amount_cents: amountCents }),
      replace: (options) => checkout.replace({ ...options, amount_cents: amountCents }),
      adopt: () => checkout.adopt(),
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
    notice: checkoutNotice(state, currency),
  }
}

/** Calls `holdPresses` whenever `view` changes. Give it whatever decides which controls are shown, and where. */
export function useHeldPresses(view: string): void {
  const shown = useRef(view)
  // This runs before the new controls are painted and, unlike a layout effect, draws no warning on a server.
  useInsertionEffect(() => {
    if (shown.current !== view) holdPresses()
    shown.current = view
  }, [view])
}
