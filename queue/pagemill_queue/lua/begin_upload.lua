-- An upload starts. Its file is erased if it is never submitted.

local replay = input.idempotency and call('HEXISTS', 'idempotency', input.idempotency) == 1
if not replay and count('owner_backlog', input.owner) >= input.max_backlog then return reply(false) end
schedule('abandon', input.id, now + 24 * HOUR)
return reply(now)
