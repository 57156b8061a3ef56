<script setup lang="ts">
import { formatAmount } from '@sekali/client'
import { ref } from 'vue'
import TransferForm from './TransferForm.vue'

defineOptions({ inheritAttrs: false })
defineProps<{
  user_id: string
  account: string
  balance_cents: number
  recipient_account: string
  entries: { id: string; amount_cents: number; notes?: string; created_at: string }[]
}>()

const via = ref<'useForm' | 'useHttp'>('useForm')
const time = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })
</script>

<template>
  <div>
    <section class="card">
      <div class="heading">
        <h1>Send money</h1>
        <p><small>Balance</small> <span class="price" data-testid="balance">{{ formatAmount(balance_cents) }}</span></p>
      </div>
      <TransferForm :key="via" :via="via" :user-id="user_id" :recipient="recipient_account">
        <fieldset>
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
            {{ entry.notes || 'Transfer' }}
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
ul { margin: 0; padding: 0; list-style: none; }
li { display: flex; justify-content: space-between; gap: 1rem; padding: 0.5rem 0; overflow-wrap: anywhere; }
li + li { border-top: 1px solid var(--line); }
li strong { white-space: nowrap; font-variant-numeric: tabular-nums; }
time { display: block; font-size: 0.85rem; color: var(--muted); }
</style>
