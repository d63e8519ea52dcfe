-- The queue's present load, in one consistent view. Changes nothing.

local lanes, pools = {}, {}
local function describe_pool(pool)
  pools[pool] = {
    waiting = call('ZCARD', 'ready:' .. pool) + call('ZCARD', 'suspects:' .. pool), running = count('running', pool),
    workers = call('HLEN', 'capacity:' .. pool), capacity = capacity_of(pool),
  }
end

describe_pool('split')
describe_pool('assemble')
for _, worker in ipairs(call('ZRANGE', 'workers', 0, -1)) do
  for pool in pairs(pools_of(worker)) do
    if not pools[pool] then describe_pool(pool) end
  end
end
for _, lane in ipairs(call('ZRANGE', 'lanes', 0, -1)) do
  describe_pool(lane)
  lanes[lane] = {
    documents = call('ZCARD', 'unfinished:' .. lane), backlog = count('backlog', lane),
    waiting = count('waiting', lane), open = read_hash('open:' .. lane), missing_pool = missing_pool(lane),
  }
end
return reply({ now = now, lanes = lanes, pools = pools, owner_backlog = read_hash('owner_backlog') })
