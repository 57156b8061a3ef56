import { isTransient, retryDelayMs } from './retry.js'
import type { Reply, Transport } from './transport.js'
import type { CheckoutState, Enrollment, Status } from './types.js'

export const ENROLLMENTS = '/api/enrollments'

// Every 2 s for a minute, every 5 s for ten more, then every 30 s: about a day in all.
const MAX_POLLS = 3_000
const pollDelayMs = (poll: number) => (poll < 30 ? 2_000 : poll < 150 ? 5_000 : 30_000)

const STATUSES: Record<Enrollment['payment_status'], Status> = {
  pending: 'pending',
  paid: 'paid',
  partially_refunded: 'paid',
  failed: 'declined',
  expired: 'declined',
  cancelled: 'declined',
  refunded: 'declined',
  reversed: 'declined',
}

export function readOrder(transport: Transport, id: string, once = false): Promise<Reply<Enrollment>> {
  return transport.send({ method: 'GET', path: `${ENROLLMENTS}/${encodeURIComponent(id)}`, expect: 'payment_status', once })
}

/** Polls one order, and any that replaces it. An outage does not end the watch, since the order can be paid meanwhile. */
export class Watch {
  /** What to do instead, if the watch was stopped. */
  instead?: () => Promise<CheckoutState>
  private hurried = false
  private endPause?: () => void
  private endRead?: (nothing: Reply<Enrollment>) => void

  constructor(
    private readonly transport: Transport,
    private readonly onPending: (enrollment: Enrollment, offline: boolean) => void,
  ) {}

  /** Resolves to `paid`, `declined` or `interrupted`. `enrollment` is the order as last seen, in case the reply has none. */
  async toEnd(reply: Reply<Enrollment>, enrollment?: Enrollment): Promise<CheckoutState> {
    for (let poll = 0; poll < MAX_POLLS && !this.instead; poll++) {
      enrollment = reply.data ?? enrollment
      if (!enrollment) break
      if (!reply.data && (this.transport.closed || !isTransient(reply.status, reply.problem?.code))) break
      const status = STATUSES[enrollment.payment_status]
      const successor = status === 'declined' ? enrollment.replaced_by : undefined
      if (status === 'paid' || (status === 'declined' && !successor)) return { status, enrollment }
      if (status === 'pending') this.onPending(enrollment, !reply.data)
      else if (!successor) break
      if (!successor || !reply.data) await this.pause(Math.max(pollDelayMs(poll), retryDelayMs(0, reply.retryAfter)))
      if (!this.instead) reply = await this.read(successor ?? enrollment.id)
    }
    return { status: 'interrupted', enrollment, nextAction: enrollment?.next_action, problem: reply.problem, error: reply.error }
  }

  /** Polls now, or as soon as the poll under way is over. */
  hurry(): void {
    this.hurried = true
    this.endPause?.()
  }

  stop(instead: () => Promise<CheckoutState>): void {
    this.instead = instead
    this.hurry()
    this.endRead?.({})
  }

  private async pause(ms: number): Promise<void> {
    if (this.hurried) return
    const { done, end } = this.transport.wait(ms)
    this.endPause = end
    await done
  }

  private read(id: string): Promise<Reply<Enrollment>> {
    this.hurried = false
    return new Promise((resolve) => {
      this.endRead = resolve
      void readOrder(this.transport, id, true).then(resolve)
    })
  }
}

/** Calls the listener when the network or the tab returns, until the returned function is called. */
export function onReturn(listener: () => void): () => void {
  const ifVisible = () => document.visibilityState === 'visible' && listener()
  globalThis.addEventListener?.('online', listener)
  globalThis.document?.addEventListener('visibilitychange', ifVisible)
  return () => {
    globalThis.removeEventListener?.('online', listener)
    globalThis.document?.removeEventListener('visibilitychange', ifVisible)
  }
}
