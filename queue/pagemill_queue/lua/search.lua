-- Looks through the next few documents of some lists, newest first, for a part of a file name. Changes nothing.

local ids = {}
for _, list in ipairs(input.lists) do
  local from = input.before and '(' .. input.before or '+'
  for _, id in ipairs(call('ZREVRANGEBYLEX', 'list:' .. list, from, '-', 'LIMIT', 0, input.count)) do
    ids[#ids + 1] = id
  end
end
table.sort(ids, function(a, b) return a > b end)

local matches = {}
for i = 1, math.min(#ids, input.count) do
  if not input.text or call('HGET', 'doc:' .. ids[i], 'search'):find(input.text, 1, true) then
    matches[#matches + 1] = ids[i]
  end
end
return reply({ matches = matches, last = ids[input.count] })
