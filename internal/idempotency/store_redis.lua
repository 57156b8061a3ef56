-- Runs a batch of calls to the Store. Each has two keys and four arguments, and
-- gets one reply: a word for what was found, and a value.
local calls = {}

function calls.begin(lock, response, claim, term)
  local stored = redis.call("GET", response)
  if stored then return {"response", stored} end
  if redis.call("SET", lock, claim, "NX", "PX", term) then return {"locked", ""} end
  return {"rival", redis.call("GET", lock)}
end

function calls.finish(lock, response, claim, term, value)
  -- A full Redis refuses the response, but must still free this lock and the batch's others.
  local stored = value ~= "" and redis.pcall("SET", response, value, "NX", "PX", term)
  if redis.call("GET", lock) == claim then redis.call("DEL", lock) end
  if stored and stored.err then error(stored) end
  return {"done", ""}
end

function calls.forget(lock, response)
  if redis.call("GET", lock) then return {"rival", ""} end
  redis.call("DEL", response)
  return {"done", ""}
end

local replies = {}
for i = 1, #KEYS / 2 do
  local ok, reply = pcall(calls[ARGV[4*i-3]], KEYS[2*i-1], KEYS[2*i], ARGV[4*i-2], ARGV[4*i-1], ARGV[4*i])
  if not ok then reply = {"failed", type(reply) == "table" and reply.err or tostring(reply)} end
  replies[2*i-1], replies[2*i] = reply[1], reply[2]
end
return replies
