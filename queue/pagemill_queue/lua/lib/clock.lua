-- Milliseconds on Redis's clock, so that no host's clock matters.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
