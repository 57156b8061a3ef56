<script setup lang="ts">
import { formatAmount } from '@sekali/client'
import { ref, watch } from 'vue'
import TransferForm from './TransferForm.vue'
import { grouped } from './words.js'

interface Entry {
  id: string
  kind: string
  amount_cents: number
  counterparty: string
  notes: string
  created_at: string
}

defineOptions({ inheritAttrs: false })
defineProps<{
  user_id: string
  account: string
  balance_cents: number
  recipient_account: string
  entries: Entry[]
}>()

// An interrupted transfer must be resumed on the route that it was sent to, so the choice outlives the page.
const VIA = 'demo:via'
const via = ref<'useForm' | 'useHttp'>(localStorage.getItem(VIA) === 'useHttp' ? 'useHttp' : 'useForm')
watch(
  via,
  (chosen) => {
    localStorage.setItem(VIA, chosen)
    // Each route has a form of its own, so the radio button that had the focus is gone.
    document.querySelector<HTMLElement>('.modes :checked')?.focus()
  },
  { flush: 'post' },
)

const KINDS: Record<string, string> = { credit: 'Added to your balance', debit: 'Taken from your balance', purchase: 'Course purchase', refund: 'Refund' }
const title = (entry: Entry) => KINDS[entry.kind] ?? `${entry.amount_cents < 0 ? 'To' : 'From'} ${grouped(entry.counterparty)}`
const time = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })
</script>

<template>
  <div>
    <section class="card">
      <div class="heading">
        <h1>Send money</h1>
        <p><small>Balance</small> <span class="price" data-testid="balance">{{ formatAmount(balance_cents) }}</span></p>
      </div>
      <p class="muted">Your account is <strong class="account" data-testid="account">{{ grouped(account) }}</strong></p>
      <TransferForm v-slot="{ locked }" :key="via" :via="via" :user-id="user_id" :payee="recipient_account">
        <fieldset :disabled="locked">
          <legend>Send with</legend>
          <div class="modes">
            <label class="choice"><input v-model="via" type="radio" value="useForm" /><span>useForm <small>An Inertia visit</small></span></label>
            <label class="choice"><input v-model="via" type="radio" value="useHttp" /><span>useHttp <small>The JSON API</small></span></label>
          </div>
        </fieldset>
      </TransferForm>
    </section>

    <section class="card">
      <h2>History</h2>
      <ul>
        <li v-for="entry in entries" :key="entry.id">
          <span>
            {{ title(entry) }}
            <small v-if="entry.notes">{{ entry.notes }}</small>
            <time :datetime="entry.created_at">{{ time.format(new Date(entry.created_at)) }}</time>
          </span>
          <strong>{{ formatAmount(entry.amount_cents) }}</strong>
        </li>
      </ul>
    </section>
  </div>
</template>

<style scoped>
.modes { display: grid; grid-template-columns: 1fr 1fr; gap: 0.5rem; }
.account { color: var(--ink); user-select: all; }
ul { margin: 0; padding: 0; list-style: none; }
li { display: flex; justify-content: space-between; gap: 1rem; padding: 0.5rem 0; overflow-wrap: anywhere; }
li + li { border-top: 1px solid var(--line); }
li strong { white-space: nowrap; font-variant-numeric: tabular-nums; }
li small, time { display: block; font-size: 0.85rem; color: var(--muted); }
</style>
