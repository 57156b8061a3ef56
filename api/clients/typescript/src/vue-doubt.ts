import type { Keys } from './keys.js'
import { same, type Fields } from './vue-fields.js'

/** A form's request, as far as it may be saved. */
export interface SavedRequest {
  url: string
  fields: Fields
  /** Whether `fields` lacks nothing that was sent. */
  whole: boolean
  /** Whether another request may be unanswered under the same key. */
  mixed?: boolean
}

/** How soon after Inertia's reload a page may still ask for the outcome by itself. */
const RELOAD_MS = 60_000

/** What one form has sent without learning the outcome. */
export class Doubt {
  // Both are held here as well as saved, because another tab that learns the outcome drops the saved ones.
  key?: string
  request?: SavedRequest

  constructor(
    private readonly keys: Keys,
    private readonly name: string,
  ) {}

  /** Takes on what an earlier page, or another tab, left unanswered under the key. */
  async load(key: string | undefined): Promise<void> {
    if (!key || (this.key ?? key) !== key || !(await this.keys.peek(this.markOf(key)))) return
    const saved = await this.keys.peek(this.requestOf(key))
    this.key = key
    if (saved) this.request = JSON.parse(saved)
  }

  /** Whether an answer to this request is also the answer to all that is in doubt. */
  isAnsweredBy({ url, fields, whole }: SavedRequest): boolean {
    const earlier = this.request
    return !this.key || (whole && !!earlier && !earlier.mixed && same([earlier.url, earlier.fields], [url, fields]))
  }

  /** Comes before each send. The mark tells a reloaded page, or another tab, an unknown outcome from a validation error. */
  async save(key: string, request: SavedRequest | undefined): Promise<void> {
    await this.keys.put(this.requestOf(key), request && JSON.stringify(request))
    await this.keys.take(this.markOf(key))
  }

  hold(key: string, request: SavedRequest | undefined): void {
    this.key = key
    this.request = request
  }

  async clear(key: string): Promise<void> {
    this.key = this.request = undefined
    await this.keys.put(this.markOf(key), undefined)
    await this.keys.put(this.requestOf(key), undefined)
  }

  /** Leaves word for this tab's next page. Only sessionStorage is written surely before the page goes. */
  noteReload(): void {
    inSession((session) => session.setItem(this.reloadSlot, JSON.stringify({ key: this.key, at: Date.now() })))
  }

  /** Whether Inertia has just reloaded this tab in answer to the request in doubt. It says so once. */
  takeReload(): boolean {
    const note = inSession((session) => {
      const text = session.getItem(this.reloadSlot)
      session.removeItem(this.reloadSlot)
      return text ? (JSON.parse(text) as { key: string; at: number }) : undefined
    })
    return !!note && note.key === this.key && Date.now() - note.at < RELOAD_MS
  }

  private markOf(key: string): string {
    return `${this.name}:unanswered:${key}`
  }

  private requestOf(key: string): string {
    return `${this.name}:request:${key}`
  }

  private get reloadSlot(): string {
    return this.keys.slot(`${this.name}:reloaded`)
  }
}

// Where sessionStorage is blocked, the user resumes by hand.
function inSession<T>(work: (session: Storage) => T): T | undefined {
  try {
    return work(sessionStorage)
  } catch {
    return undefined
  }
}
