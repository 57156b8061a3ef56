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
}

export interface CheckoutState extends IntentState {
  enrollment?: Enrollment
  /** What the payer must do while the payment is pending. */
  nextAction?: NextAction
}

export interface TransferState extends IntentState {
  transfer?: Posting
}
