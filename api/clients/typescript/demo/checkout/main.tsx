import { Sekali } from '@sekali/client'
import { SekaliProvider } from '@sekali/client/react'
import { createRoot } from 'react-dom/client'
import { Checkout } from './Checkout.js'
import { fetchCourse, signIn } from './session.js'

const root = createRoot(document.getElementById('app')!)

try {
  const [session, course] = await Promise.all([signIn(), fetchCourse('go-basics')])
  const sekali = new Sekali({ baseUrl: location.origin, userId: session.userId, token: session.token })
  root.render(
    <SekaliProvider client={sekali}>
      <Checkout course={course} session={session} />
    </SekaliProvider>,
  )
} catch (error) {
  root.render(<p className="error" role="alert">The page could not start. {(error as Error).message}</p>)
}
