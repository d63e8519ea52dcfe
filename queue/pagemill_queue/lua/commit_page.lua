-- A page's result is in the store. This is the one place where a page that was read is counted.

local MAX_WARNINGS = 100

local task, doc = load_task(input.task), load_document(input.document)
if not task or task.attempt ~= input.attempt then
  -- The same commit may come again after a lost reply. A refusal would make the worker remove the file.
  local offset = doc and attempt_offset(doc, input.position)
  return reply(doc ~= nil and call('GETRANGE', doc.pages, offset, offset + ATTEMPT_BYTES - 1) == input.attempt)
end

task.image = nil -- The reader has taken it.
remove_task(task)
mark_done(doc, task.position, input.attempt)
add_backlog(doc, -1)

if #input.warnings > 0 then
  local warnings = read_json(doc.key, 'warnings') or {}
  for i = 1, math.min(#input.warnings, MAX_WARNINGS - #warnings) do warnings[#warnings + 1] = input.warnings[i] end
  call('HSET', doc.key, 'warnings', cjson.encode(warnings))
end

-- Latencies are counted in bins, four to each doubling.
local latency = math.max(now - task.dispatched, 1)
input.figures['latency:' .. math.ceil(4 * math.log(latency / 1000) / math.log(2))] = 1
input.figures.latency_sum, input.figures.pages_done = 1000 * latency, 1
tally(input.figures)

assemble_if_read(doc)
return dispatch_and_reply(true)
