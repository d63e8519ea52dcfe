-- A page's image is in Redis, so its read is due.

local FIRST_PAGE_HEAD_START = 30000

local task = load_task(input.task)
if not task or task.attempt ~= input.attempt then return reply(false) end

unassign(task)
task.pool, task.bytes, task.company = task.lane, input.bytes, strikes_of(task).company
add('image_bytes', task.lane, task.bytes)
save_task(task)
if task.company then
  call('ZADD', 'suspects:' .. task.pool, -task.company, task.id)
else
  call('ZADD', 'ready:' .. task.pool, now - (task.position == 0 and FIRST_PAGE_HEAD_START or 0), task.id)
end
return dispatch_and_reply(true)
