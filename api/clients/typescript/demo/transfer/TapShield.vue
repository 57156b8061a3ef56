<!-- Takes the second tap of a double tap, since a result moves the page and any control may by then be under the finger. -->
<script setup lang="ts">
import { ref } from 'vue'

// Longer than the 500 ms within which systems count two clicks as a double click.
const HOLD_MS = 600

const raised = ref(false)
let timer: ReturnType<typeof setTimeout> | undefined

function raise() {
  raised.value = true
  clearTimeout(timer)
  timer = setTimeout(() => (raised.value = false), HOLD_MS)
}

defineExpose({ raise })
</script>

<template>
  <div v-if="raised" class="shield" @mousedown.prevent />
</template>

<style scoped>
.shield { position: fixed; inset: 0; z-index: 1; touch-action: manipulation; }
</style>
