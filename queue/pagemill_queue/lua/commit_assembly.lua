-- A document's outputs are in the store, so it ends.

local task, doc = load_task(input.task), load_document(input.document)
if not task or task.attempt ~= input.attempt then
  return reply(doc ~= nil and call('HGET', doc.key, 'result') == input.attempt)
end

call('HSET', doc.key, 'result', input.attempt)
if #input.warnings > 0 then
  call('HSET', doc.key, 'warnings', cjson.encode(input.warnings))
else
  call('HDEL', doc.key, 'warnings')
end
tally({ ['timings:assembly'] = input.microseconds })
finish(doc, count(doc.key, 'failed') > 0 and 'partial' or 'done')
return dispatch_and_reply(true)
