// This follows the guide's code, and plays the application that calls it.

import { json } from 'node:stream/consumers';

const input = await json(process.stdin);

async function get(path, query) {
  const reply = await fetch(`${input.url}${path}?${new URLSearchParams(query)}`, { headers: { authorization: `Bearer ${input.key}` } });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const calls = {
  token: () => sekaliToken(input.user, input.secret),
  event: () => sekaliEvent(input.headers, Buffer.from(input.body), input.secret),
  'catch-up': async () => {
    const changes = {};
    await sekaliCatchUp(get, (course, learner, access) => (changes[`${course}/${learner}`] ??= []).push(access), input.held);
    return changes;
  },
};
console.log(JSON.stringify(await calls[input.call]()));
