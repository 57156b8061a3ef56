import type { components } from './schema.gen.js'

type Schemas = components['schemas']

export type Enrollment = Schemas['Enrollment']
export type NextAction = Schemas['NextAction']
export type PaymentMethod = Schemas['PaymentMethod']
export type Posting = Schemas['Posting']
export type Problem = Schemas['Problem']
export type TransferRequest = Schemas['TransferRequest']
export type Purchase = Omit<Schemas['EnrollmentRequest'], 'course_id' | 'idempotency_key'>

export type Status = 'idle' | 'sending' | 'pending' | 'paid' | 'declined' | 'refused' | 'interrupted'

export interface IntentState {
  status: Status
  key?: string
  /** The server's last refusal. */
  problem?: Problem
  /** What went wrong on this side: the storage, the token or the network. */
  error?: unknown
  /** How long a refusal for too many requests will last. */
  retryAfterMs?: number
}

export interface CheckoutState extends IntentState {
  enrollment?: Enrollment
  /** What the payer must do while the payment is pending. */
  nextAction?: NextAction
  /** The purchase that the state is about, with no card token. An unanswered one survives a reload. */
  purchase?: Purchase
  /** Whether a decline is that of an earlier try, and says nothing of the card or method chosen since. */
  earlier?: boolean
  /** What was asked of the pending order and has not happened. `problem` or `error` says why, once that is known. */
  asked?: 'cancel' | 'replace'
  /** Whether the last poll failed, so that the pending order is shown as it was last seen. */
  offline?: boolean
}

export interface TransferState extends IntentState {
  transfer?: Posting
}
