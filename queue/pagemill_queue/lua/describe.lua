-- What a status reply needs of each of some documents. Changes nothing.

local MAX_ERRORS = 100

local found = {}
for _, id in ipairs(input.ids) do
  local doc = load_document(id)
  if doc then
    local errors, shown = {}, 0
    if count(doc.key, 'failed') > 0 then
      for after in page_states(doc):gmatch('f()') do
        errors[tostring(after - 2)], shown = call('HGET', 'errors:' .. id, after - 2), shown + 1
        if shown == MAX_ERRORS then break end
      end
    end
    local missing = is_unfinished(doc) and missing_pool(doc.lane) or nil
    found[#found + 1] = { id = id, fields = read_hash(doc.key), errors = errors, missing_pool = missing }
  end
end
return reply(found)
