-- Removes a document from the ledger. Its files are erased afterwards, by the caller or else by the sweeper.

local doc = load_document(input.id)
if doc then delete_document(doc) end
return dispatch_and_reply(doc ~= nil)
