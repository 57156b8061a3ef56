import { computed, onMounted, onScopeDispose, reactive, readonly, ref, shallowRef } from 'vue'
import { Keys } from './keys.js'
import { isTransient, MAX_ATTEMPTS, retryDelayMs } from './retry.js'
import { attempt, type Answer, type InertiaForm, type Problem } from './vue-attempt.js'

export type SubmitStatus = 'idle' | 'sending' | 'retrying' | 'succeeded' | 'invalid' | 'declined' | 'refused' | 'reused' | 'unknown'

export interface IdempotentSubmitOptions {
  /** Keys are kept apart by user, because people share browsers. */
  userId: string
  /** Forms with one name share one key, across reloads and tabs. */
  name: string
  storage?: ConstructorParameters<typeof Keys>[1]
  /** Called before each attempt, so that a retry can carry a fresh token. */
  headers?: () => Record<string, string> | Promise<Record<string, string>>
  preserveScroll?: boolean
  /** The limit on one attempt. */
  timeoutMs?: number
}

const DEFAULT_TIMEOUT_MS = 30_000

const NOTICES: Partial<Record<SubmitStatus, string>> = {
  retrying: 'Still working on it. This will not be done twice.',
  unknown: 'Your last request may have gone through. Send the same details again to find out: it will not be done twice.',
  reused: 'Your earlier request was already processed, so this one was not. Check its result before you start another.',
}

/** Posts a form from Inertia's `useForm` or `useHttp` so that one intent has at most one effect. */
export function useIdempotentSubmit(form: InertiaForm, options: IdempotentSubmitOptions) {
  const { name, preserveScroll, timeoutMs = DEFAULT_TIMEOUT_MS } = options
  const keys = new Keys(options.userId, options.storage)
  const status = ref<SubmitStatus>('idle')
  const problem = shallowRef<Problem>()
  const busy = computed(() => status.value === 'sending' || status.value === 'retrying')

  // A key that may have had an effect unknown to this form. It is held here as
  // well, because another tab that learns the outcome drops the saved one.
  let doubted: string | undefined
  let disposed = false

  // The mark is saved while a request under the key is unanswered. It tells a
  // reloaded page, or another tab, an unknown outcome from a validation error.
  const markOf = (key: string) => `${name}:unanswered:${key}`

  async function loadDoubt(key: string | undefined) {
    if (key && (await keys.peek(markOf(key)))) doubted ??= key
  }

  async function clearDoubt(key: string) {
    doubted = undefined
    const mark = await keys.peek(markOf(key))
    if (mark) await keys.drop(markOf(key), mark)
  }

  async function send(url: string, key: string): Promise<Answer> {
    const fields = JSON.stringify(form.data())
    for (let n = 0; ; n++) {
      const headers = await options.headers?.()
      // Inertia sends the fields as they now stand, and nobody has confirmed an edit.
      if (disposed || JSON.stringify(form.data()) !== fields) return { kind: 'stopped' }
      await keys.take(markOf(key))
      const answer = await attempt(form, { url, key, headers, preserveScroll, timeoutMs })
      const error = answer.kind === 'error' ? answer : undefined
      const transient = error ? isTransient(error.status, error.problem?.code) : answer.kind === 'lost'
      if (!transient) return answer
      doubted = key
      if (n + 1 >= MAX_ATTEMPTS) return { kind: 'lost' }
      status.value = 'retrying'
      await new Promise((wake) => setTimeout(wake, retryDelayMs(n, error?.retryAfter)))
    }
  }

  async function settle(key: string, outcome: SubmitStatus) {
    if (outcome === 'unknown') {
      doubted = key
    } else if (outcome === 'succeeded' || outcome === 'declined') {
      await keys.drop(name, key)
      await clearDoubt(key)
    } else if (outcome === 'reused' || !doubted) {
      // A refusal speaks only for its own request, so it leaves an earlier doubt standing.
      await clearDoubt(key)
    }
  }

  /** Resolves to the final status. While busy it sends nothing, because a second visit would interrupt the first. */
  async function submit(url: string): Promise<SubmitStatus> {
    // After `reused`, only a reset may start another intent: a second click must not.
    if (busy.value || status.value === 'reused') return status.value
    status.value = 'sending'
    problem.value = undefined
    form.clearErrors()
    try {
      const key = doubted ?? (await keys.take(name))
      await loadDoubt(key)
      const answer = await send(url, key)
      const outcome = outcomeOf(answer)
      await settle(key, outcome)
      if (answer.kind === 'error') problem.value = answer.problem
      return (status.value = outcome)
    } catch (error) {
      status.value = doubted ? 'unknown' : 'idle'
      throw error
    }
  }

  /** Empties the form and renews the key. While an outcome is unknown it does neither, and resolves to false. */
  async function reset(): Promise<boolean> {
    const key = await keys.peek(name)
    await loadDoubt(key)
    if (busy.value) return false
    problem.value = undefined
    if (doubted) {
      status.value = 'unknown'
      return false
    }
    form.reset()
    form.clearErrors()
    if (key) await keys.drop(name, key)
    if (!busy.value) status.value = 'idle'
    return true
  }

  onMounted(async () => {
    await loadDoubt(await keys.peek(name))
    if (doubted && status.value === 'idle') status.value = 'unknown'
  })
  onScopeDispose(() => (disposed = true))

  const notice = computed(() => NOTICES[status.value] ?? problem.value?.detail)
  return readonly(reactive({ status, busy, notice, problem, submit, reset }))
}

function outcomeOf(answer: Answer): SubmitStatus {
  if (answer.kind === 'success') return 'succeeded'
  // useHttp keeps only the `errors` of a 422, where a reused key shows as a field.
  if (answer.kind === 'invalid') return 'idempotency_key' in answer.errors ? 'reused' : 'invalid'
  // An error that is not Sekali's, such as a proxy's page, proves nothing.
  if (answer.kind !== 'error' || !answer.problem) return 'unknown'
  if (answer.problem.code === 'idempotency_key_reused') return 'reused'
  return answer.problem.retry === 'new_key' ? 'declined' : 'refused'
}
