import { createStore, del, get, update, type UseStore } from 'idb-keyval'

/** Where keys are saved. React Native's AsyncStorage has this shape. */
export interface IntentStorage {
  getItem(name: string): Promise<string | null> | string | null
  setItem(name: string, value: string): unknown
  removeItem(name: string): unknown
}

type Change = (saved: string | undefined) => string | undefined

/** One user's idempotency keys, each saved under the name of its intent. */
export class Keys {
  constructor(
    private readonly userId: string,
    private readonly storage?: IntentStorage,
  ) {
    if (!userId) throw new TypeError('Sekali needs a userId, so that two users of one device never share a key.')
  }

  /** The saved key, or a new one that is saved before this resolves. Tabs that race get the same key. */
  async take(name: string): Promise<string> {
    let key = newKey()
    await this.change(name, (saved) => (key = saved ?? key))
    return key
  }

  async peek(name: string): Promise<string | undefined> {
    const { storage } = this
    const slot = this.slot(name)
    if (!storage) return get<string>(slot, database())
    return exclusively(slot, async () => (await storage.getItem(slot)) ?? undefined)
  }

  /** Forgets the key, unless another tab has already replaced it. */
  async drop(name: string, key: string): Promise<void> {
    await this.change(name, (saved) => (saved === key ? undefined : saved))
  }

  /** Puts `next` in the place of a spent key, unless another tab has put its own there. It gives the one that is saved. */
  async swap(name: string, spent: string, next: string): Promise<string> {
    await this.change(name, (saved) => (saved && saved !== spent ? (next = saved) : next))
    return next
  }

  /** Saves text for `peek` to read, or removes it. */
  async put(name: string, text: string | undefined): Promise<void> {
    await (text === undefined && !this.storage ? del(this.slot(name), database()) : this.change(name, () => text))
  }

  /** The name in storage, which no other user's intent has. */
  slot(name: string): string {
    return `sekali:${encodeURIComponent(this.userId)}:${name}`
  }

  private async change(name: string, change: Change): Promise<void> {
    const { storage } = this
    const slot = this.slot(name)
    // A transaction is atomic across tabs even on plain HTTP, which has no Web Locks.
    if (!storage) return update<string | undefined>(slot, change, database())
    return exclusively(slot, async () => {
      const saved = (await storage.getItem(slot)) ?? undefined
      const next = change(saved)
      if (next === saved) return
      await (next === undefined ? storage.removeItem(slot) : storage.setItem(slot, next))
    })
  }
}

let store: UseStore | undefined

// localStorage is no fallback: one tab may not yet see another's write, even under a lock.
function database(): UseStore {
  if (typeof indexedDB === 'undefined') throw new Error('There is no IndexedDB here, so Sekali needs the storage option.')
  return (store ??= createStore('sekali', 'keys'))
}

const queues = new Map<string, Promise<unknown>>()

function exclusively<T>(slot: string, work: () => Promise<T>): Promise<T> {
  const locks = globalThis.navigator?.locks
  const locked = async () => (locks ? await locks.request(slot, work) : work())
  const turn = (queues.get(slot) ?? Promise.resolve()).then(locked, locked)
  queues.set(slot, turn)
  return turn.finally(() => {
    if (queues.get(slot) === turn) queues.delete(slot)
  })
}

// React Native may have no crypto at all. Math.random will do there, because a
// key is no secret and need only differ from the same user's other keys.
export function newKey(): string {
  if (typeof globalThis.crypto?.randomUUID === 'function') return crypto.randomUUID()
  const digit = () => globalThis.crypto?.getRandomValues?.(new Uint8Array(1))[0] ?? Math.floor(Math.random() * 16)
  return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => (digit() % 16).toString(16))
}
