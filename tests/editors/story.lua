-- Save, script appears, break a constraint, diagnostic, hover, quick fix, solve.
dofile("init.lua")

local function wait(what, condition)
  assert(vim.wait(60000, condition, 20), "Timed out waiting for " .. what)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function warnings(buffer)
  return vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })
end

local function shows(buffer, code)
  wait(code or "no warning", function()
    return (warnings(buffer)[1] or {}).code == code
  end)
  return warnings(buffer)[1]
end

local function pick(filter)
  vim.lsp.buf.code_action({ apply = true, filter = filter })
end

vim.o.hidden = true
vim.cmd.edit("bakery.opt.md")
local problem = vim.api.nvim_get_current_buf()
shows(problem, "no-script")
vim.cmd.write()
shows(problem, nil)

vim.cmd.edit("bakery_model.py")
local script = vim.api.nvim_get_current_buf()
local written = text(script)
local function break_the_constraint()
  vim.cmd.buffer(script)
  vim.cmd("%s/<= flour_available/>= flour_available/")
  shows(script, "wrong-direction")
  vim.cmd.buffer(problem)
  vim.fn.search("at most")
  return shows(problem, "wrong-direction")
end
local function mended()
  shows(problem, nil)
  assert(text(script) == written, text(script))
end

local found = break_the_constraint()
local underlined = vim.api.nvim_buf_get_text(problem, found.lnum, found.col, found.end_lnum, found.end_col, {})
assert(underlined[1] == "at most 40", underlined[1])

local client = vim.lsp.get_clients({ name = "optmd" })[1]
assert(client.offset_encoding == "utf-8")
local here = vim.lsp.util.make_position_params(0, client.offset_encoding)
local card = client:request_sync("textDocument/hover", here, 60000).result.contents.value
assert(card:find("misaligned") and card:find("≥"), card)

pick(function(action)
  return action.isPreferred
end)
mended()

break_the_constraint()
vim.ui.input = function(_, answer)
  answer("Mind the sacks.")
end
pick(function(action)
  return action.title:find("hint") ~= nil
end)
mended()

-- The script is open and unsaved now, so the sync must go to its buffer.
vim.cmd("%s/40 kg/45 kg/")
vim.cmd.write()
wait("the patch", function()
  return text(script):find('"flour_available": 45') ~= nil
end)
vim.cmd.wall()

vim.lsp.inlay_hint.enable(true, { bufnr = problem })
vim.cmd("Optmd solve")
wait("the hints", function()
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = problem })):any(function(hint)
    return hint.inlay_hint.label == "binding"
  end)
end)
