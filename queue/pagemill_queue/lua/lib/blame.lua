-- What becomes of a task that did not finish.

-- Blame is counted in quarters of an attempt. A worker that vanishes most likely lost its node, so that costs only a
-- quarter: not nothing, or a page that takes its whole node down would go round for ever.
local ATTEMPT, QUARTER = 4, 1
local CRASHES_TO_SUSPECT = 2

local function put_back(task)
  local doc = load_document(task.document)
  remove_task(task)
  if task.position == ASSEMBLY then assemble_if_read(doc) else wait_again(doc, task.position) end
end

local function fail(task, error)
  local doc = load_document(task.document)
  if task.position == ASSEMBLY then return finish(doc, 'failed', error) end
  remove_task(task)
  call('SETRANGE', doc.pages, task.position, 'f')
  call('HSET', 'errors:' .. doc.id, task.position, error)
  call('HINCRBY', doc.key, 'failed', 1)
  add_backlog(doc, -1)
  log_event(doc, 'f', task.position)
  tally({ pages_failed = 1 })
  assemble_if_read(doc)
end

local function strikes_of(task)
  return read_json('strikes:' .. task.document, task.position) or { blame = 0, crashes = 0 }
end

-- Returns whether the task has used up its attempts.
local function add_blame(task, strikes, amount)
  strikes.blame = strikes.blame + amount
  call('HSET', 'strikes:' .. task.document, task.position, cjson.encode(strikes))
  return strikes.blame >= policy.max_attempts * ATTEMPT
end

local function charge(task, strikes, amount, error)
  if add_blame(task, strikes, amount) then fail(task, error) else put_back(task) end
end

-- `task` was one of `together` that were running when their worker or its engine went down.
local function caught_in_crash(task, together, amount)
  local strikes = strikes_of(task)
  if is_read(task.pool) then
    -- A suspect next runs in a smaller group, and so on until it is alone. Only then can it be blamed.
    strikes.crashes = strikes.crashes + 1
    local suspect = strikes.crashes >= CRASHES_TO_SUSPECT
    if suspect then strikes.company = math.ceil(together / 4) end
    if not suspect or together > 1 then amount = 0 end
  else
    -- A CPU worker keeps each task in a child process, so the task is hardly ever why the worker itself died.
    amount = QUARTER
  end
  charge(task, strikes, amount, notice('worker_crashed', 'The worker or its engine crashed every time it was tried.'))
end
