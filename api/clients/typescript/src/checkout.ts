import { Intent } from './intent.js'
import type { Keys } from './keys.js'
import type { Reply, Transport } from './transport.js'
import type { CheckoutState, Enrollment, Purchase, Status } from './types.js'

const PATH = '/api/enrollments'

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

/**
 * One user's purchase of one course. A paid key stays saved until `reset`, so
 * that a tab that missed the news gets a replay and not a second charge.
 */
export class Checkout extends Intent<CheckoutState> {
  private resuming?: Promise<CheckoutState>
  private pollNow?: () => void

  constructor(
    transport: Transport,
    keys: Keys,
    private readonly courseId: string,
  ) {
    super(transport, keys, `checkout:${courseId}`)
  }

  /** Buys the course, and resolves when the payment has ended or is interrupted. It never rejects. */
  async buy(purchase: Purchase): Promise<CheckoutState> {
    if (this.resuming) {
      // A click during the look-up still counts, unless the look-up finds a payment.
      const before = this.state
      const found = await this.resuming
      if (found.enrollment && found !== before) return found
    }
    return this.run(() =>
      this.post<Enrollment>(PATH, { ...purchase, course_id: this.courseId }, 'payment_status', async (key, reply) => {
        if (reply.data) return this.follow(key, reply)
        const { code, enrollment_id } = reply.problem ?? {}
        // The key already bought this course on other terms, so that enrollment is the outcome.
        if (code === 'idempotency_key_reused' && enrollment_id) return this.follow(key, await this.read(enrollment_id))
        const state = await this.failure(key, reply)
        return state.status === 'declined' ? this.announce(state) : state
      }),
    )
  }

  /** Finds what became of a saved key, and follows it to its end. It never buys. */
  resume(): Promise<CheckoutState> {
    if (this.running || this.state.status === 'paid') return this.running ?? Promise.resolve(this.state)
    return (this.resuming = this.run(() => this.lookUp().finally(() => (this.resuming = undefined))))
  }

  /** Asks to end a pending payment. It stays `pending` until the provider agrees, and may still end `paid`. */
  async cancel(): Promise<CheckoutState> {
    const { enrollment } = this.state
    if (enrollment?.payment_status !== 'pending') return this.state
    const path = `${PATH}/${encodeURIComponent(enrollment.id)}/cancel`
    const { data, problem, error } = await this.transport.send<Enrollment>({ method: 'POST', path, expect: 'payment_status' })
    if (this.state.enrollment?.id !== enrollment.id || this.state.enrollment.payment_status !== 'pending') return this.state
    if (!data && problem?.code !== 'not_cancellable') {
      this.set({ ...this.state, problem, error })
      return this.state
    }
    this.pollNow?.()
    const outcome = this.resume()
    return data?.payment_status === 'pending' ? this.state : outcome
  }

  protected override hear(state: CheckoutState): void {
    super.hear(state)
    if (this.running) this.pollNow?.()
    else if (state.status === 'pending') void this.resume()
    else if (state.status === 'declined' && state.key === this.unresolvedKey()) this.set(state)
  }

  private async lookUp(): Promise<CheckoutState> {
    const before = this.state
    let key: string | undefined
    try {
      key = this.unresolvedKey() ?? (await this.keys.peek(this.name))
    } catch (error) {
      return { ...before, error }
    }
    if (!key) return before
    this.set({ status: 'sending', key })
    const path = `${PATH}?idempotency_key=${encodeURIComponent(key)}`
    const reply = await this.transport.send<{ data: Enrollment[] }>({ method: 'GET', path, expect: 'data' })
    const found = reply.data?.data[0]
    if (reply.data && !found && before.status === 'refused') return before
    return this.follow(key, { ...reply, data: found })
  }

  private async follow(key: string, reply: Reply<Enrollment>): Promise<CheckoutState> {
    let enrollment: Enrollment | undefined
    for (let poll = 0; reply.data; poll++) {
      const changed = JSON.stringify(reply.data) !== JSON.stringify(enrollment)
      enrollment = reply.data
      const status = STATUSES[enrollment.payment_status]
      if (status === 'declined') await this.drop(key)
      if (status === 'paid' || status === 'declined') return this.announce({ status, key, enrollment })
      if (status !== 'pending' || poll === MAX_POLLS) break
      if (changed) this.set(this.announce({ status, key, enrollment, nextAction: enrollment.next_action }))
      const pause = this.transport.wait(pollDelayMs(poll))
      this.pollNow = pause.end
      await pause.done
      reply = await this.read(enrollment.id)
    }
    return { status: 'interrupted', key, enrollment, problem: reply.problem, error: reply.error }
  }

  private read(id: string): Promise<Reply<Enrollment>> {
    return this.transport.send({ method: 'GET', path: `${PATH}/${encodeURIComponent(id)}`, expect: 'payment_status' })
  }
}
