---@class Counter
---@field total integer
local Counter = {}
Counter.__index = Counter

---@param amount integer
function Counter:add(amount) self.total = self.total + amount end

local counter = setmetatable({ total = 0 }, Counter)
for _ = 1, 1000000 do counter:add(1) end
print(counter.total)
