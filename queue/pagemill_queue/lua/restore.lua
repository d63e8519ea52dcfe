-- Brings back a document from the store, unless it was deleted or the ledger's own record is as new.

for _, chore in ipairs({ 'erase', 'erase_again' }) do
  if call('ZSCORE', 'chores:' .. chore, input.id) then return reply(false) end
end
local doc = load_document(input.id)
if doc then
  if count(doc.key, 'revision') >= tonumber(input.record.fields.revision) then return reply(false) end
  remove_document(doc)
end
open_document(input.id, input.record, input.read)
return dispatch_and_reply(true)
