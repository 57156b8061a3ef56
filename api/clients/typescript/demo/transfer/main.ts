import { createInertiaApp } from '@inertiajs/vue3'
import { createApp, h, type DefineComponent } from 'vue'
import TransferPage from './TransferPage.vue'

void createInertiaApp({
  resolve: () => TransferPage as unknown as DefineComponent,
  setup({ el, App, props, plugin }) {
    createApp({ render: () => h(App, props) })
      .use(plugin)
      .mount(el)
  },
})
