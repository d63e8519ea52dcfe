-- Ends a document now. Its workers abort what they are running at their next heartbeat.

local doc = load_document(input.id)
if doc and is_unfinished(doc) then finish(doc, 'cancelled') end
return dispatch_and_reply(true)
