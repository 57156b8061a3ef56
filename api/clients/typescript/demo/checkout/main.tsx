import { Sekali } from '@sekali/client'
import { SekaliProvider } from '@sekali/client/react'
import { createRoot } from 'react-dom/client'
import { fetchCourses, fetchWallet, signIn } from './session.js'
import { Shop } from './Shop.js'

const root = createRoot(document.getElementById('app')!)

try {
  const session = await signIn()
  const [courses, wallet] = await Promise.all([fetchCourses(), fetchWallet(session)])
  const sekali = new Sekali({ baseUrl: location.origin, userId: session.userId, token: session.token })
  root.render(
    <SekaliProvider client={sekali}>
      <Shop session={session} initial={{ courses, wallet }} />
    </SekaliProvider>,
  )
} catch (error) {
  root.render(<p className="error" role="alert">The page could not start. {(error as Error).message}</p>)
}
