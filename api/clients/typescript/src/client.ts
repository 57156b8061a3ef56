import { Checkout } from './checkout.js'
import { Keys, type IntentStorage } from './keys.js'
import { Transfer } from './transfer.js'
import { Transport, type TransportOptions } from './transport.js'
import type { TransferRequest, TransferState } from './types.js'

export interface SekaliOptions extends TransportOptions {
  /** The signed-in user, whose keys are kept apart from other users' on the device. */
  userId: string
  /** Where keys are saved. The default is IndexedDB; where there is none, this is required. */
  storage?: IntentStorage
}

/** One signed-in user's client. Making one touches neither storage nor the network. */
export class Sekali {
  private readonly transport: Transport
  private readonly keys: Keys
  private readonly checkouts = new Map<string, Checkout>()
  private readonly transfers = new Map<string, Transfer>()

  constructor(options: SekaliOptions) {
    this.transport = new Transport(options)
    this.keys = new Keys(options.userId, options.storage)
  }

  /** The one checkout of this user and course. */
  checkout(courseId: string): Checkout {
    const checkout = this.checkouts.get(courseId) ?? new Checkout(this.transport, this.keys, courseId)
    this.checkouts.set(courseId, checkout)
    return checkout
  }

  /** Sends balance once under a name. After `paid`, that name sends nothing until `resetTransfer`. */
  transfer(name: string, request: TransferRequest): Promise<TransferState> {
    const transfer = this.transferNamed(name)
    this.transfers.set(name, transfer)
    return transfer.send(request)
  }

  /** The request under the name whose outcome is unknown, even after a reload. Pass it to `transfer` to resume. */
  unansweredTransfer(name: string): Promise<TransferRequest | undefined> {
    return this.transferNamed(name).unanswered()
  }

  /** Frees the name for another transfer. While the outcome is unknown it does nothing and gives false. */
  async resetTransfer(name: string): Promise<boolean> {
    return (await this.transfers.get(name)?.reset()) ?? (await this.keys.peek(`transfer:${name}`)) === undefined
  }

  /** Stops all retries and polls for good, as at sign-out. Saved keys stay. */
  close(): void {
    this.transport.close()
    for (const intent of [...this.checkouts.values(), ...this.transfers.values()]) intent.close()
  }

  private transferNamed(name: string): Transfer {
    return this.transfers.get(name) ?? new Transfer(this.transport, this.keys, `transfer:${name}`)
  }
}
