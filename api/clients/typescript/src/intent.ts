import type { Keys } from './keys.js'
import { isTransient, lockoutMs } from './retry.js'
import type { Reply, Transport } from './transport.js'
import type { IntentState } from './types.js'

export const IDLE: IntentState = Object.freeze({ status: 'idle' })

/** One thing that a user means to pay for once: its key, its state, and the one run that may change them. */
export abstract class Intent<State extends IntentState> {
  protected running?: Promise<State>
  private current = IDLE as State
  private readonly listeners = new Set<(state: State) => void>()
  private channel?: BroadcastChannel
  protected paidElsewhere?: State
  private dismissedKey?: string

  constructor(
    protected readonly transport: Transport,
    protected readonly keys: Keys,
    protected readonly name: string,
  ) {}

  get state(): State {
    return this.current
  }

  /** Calls the listener on every change, until the returned function is called. */
  readonly subscribe = (listener: (state: State) => void): (() => void) => {
    this.listen()
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  /** Returns to `idle`, so that the user can pay again. While the outcome is unknown it does nothing and gives false. */
  async reset(): Promise<boolean> {
    const { status, key, problem } = this.state
    if (this.running || status === 'interrupted') return false
    // Any other refusal keeps its key: it says nothing of an earlier attempt whose reply was lost.
    const spent = status === 'paid' || problem?.code === 'idempotency_key_reused'
    // The drop is queued before anyone hears of `idle`, so the next purchase cannot take the old key.
    const dropped = spent ? this.dismiss(key) : undefined
    this.paidElsewhere = undefined
    this.set(IDLE as State)
    await dropped
    return true
  }

  close(): void {
    this.channel?.close()
    this.channel = undefined
  }

  /** Starts the work, or joins the work that is running. A paid intent runs nothing. */
  protected run(work: () => Promise<State>): Promise<State> {
    if (this.state.status === 'paid') return Promise.resolve(this.state)
    this.listen()
    // The work starts a tick later, so that a listener that calls back in finds it running.
    return (this.running ??= Promise.resolve()
      .then(work)
      .then((outcome) => {
        const state = outcome.status === 'paid' ? outcome : (this.paidElsewhere ?? outcome)
        this.running = undefined
        this.set(state)
        return state
      }))
  }

  /** Saves the key, and only then posts the body under it. */
  protected async post<T>(
    path: string,
    request: object,
    expect: keyof T & string,
    conclude: (key: string, reply: Reply<T>) => Promise<State>,
  ): Promise<State> {
    let key = this.unresolvedKey()
    let body: string
    this.set({ status: 'sending', key } as State)
    try {
      body = JSON.stringify(request)
      key ??= await this.keys.take(this.name)
    } catch (error) {
      return { status: key ? 'interrupted' : 'refused', key, error } as State
    }
    if (this.paidElsewhere) return this.paidElsewhere
    this.set({ status: 'sending', key } as State)
    return conclude(key, await this.transport.send<T>({ method: 'POST', path, expect, key, body }))
  }

  /** Another tab may have finished and dropped this key, and a new one would pay again. */
  protected unresolvedKey(): string | undefined {
    return this.state.status === 'interrupted' ? this.state.key : undefined
  }

  /** The state after a POST that did not succeed. */
  protected async failure(key: string, { status, problem, error, retryAfter }: Reply<unknown>): Promise<State> {
    if (problem?.retry === 'new_key') {
      await this.drop(key)
      return { status: 'declined', key, problem } as State
    }
    const retryAfterMs = lockoutMs(status, retryAfter)
    if (problem && retryAfterMs) return { status: 'refused', key, problem, retryAfterMs } as State
    const unknown = !problem || status === 401 || isTransient(status, problem.code)
    return { status: unknown ? 'interrupted' : 'refused', key, problem, error } as State
  }

  /** Drops a spent key, and stops hearing of its payment from other tabs. */
  protected async dismiss(key?: string): Promise<void> {
    this.dismissedKey = key
    this.paidElsewhere = undefined
    if (key) await this.drop(key)
  }

  // A key that cannot be dropped is harmless: it replays its outcome, and is dropped then.
  protected drop(key: string): Promise<void> {
    return this.keys.drop(this.name, key).catch(() => {})
  }

  protected set(state: State): void {
    this.current = state
    for (const listener of [...this.listeners]) {
      try {
        listener(state)
      } catch (error) {
        // A fault in the page must not stop a payment halfway.
        console.error(error)
      }
    }
  }

  /** Tells the user's other tabs. */
  protected announce(state: State): State {
    this.channel?.postMessage(state)
    return state
  }

  protected hear(state: State): void {
    if (state.status !== 'paid' || state.key === this.dismissedKey) return
    this.paidElsewhere = state
    if (!this.running) this.set(state)
  }

  // The channel opens on first use, so rendering on a server opens none.
  protected listen(): void {
    if (this.channel || typeof BroadcastChannel === 'undefined') return
    const channel: BroadcastChannel & { unref?(): void } = new BroadcastChannel(this.keys.slot(this.name))
    channel.onmessage = ({ data }) => this.hear(data)
    channel.unref?.()
    this.channel = channel
  }
}
