-- A stand-in for the little of Torch7 that layers need, since Torch7 is in no registry. Tensors have only a shape.
local torch = {}
_G.torch = torch
local classes, next_address = {}, 0

function torch.class(name, parent_name)
   local class = setmetatable({__typename = name}, classes[parent_name])
   class.__index, classes[name] = class, class
   local package_name, own_name = name:match('^(%w+)%.(%w+)$')
   _G[package_name][own_name] = setmetatable({}, {__index = class, __call = function(_, ...)
      local object = setmetatable({}, class)
      object:__init(...)
      return object
   end})
   return class, classes[parent_name]
end

function torch.getmetatable(name) return classes[name] end
function torch.type(value) return type(value) == 'table' and value.__typename or type(value) end
function torch.isTensor(value) return torch.type(value) == 'torch.FloatTensor' end
function torch.pointer(storage) return storage.address end
function torch.LongStorage(sizes) return sizes end
function torch.getnumthreads() return 1 end
function torch.setdefaulttensortype() end
function torch.manualSeed() end

function torch.isTypeOf(value, name)
   local class = type(value) == 'table' and getmetatable(value)
   while class and class ~= classes[name] do
      class = getmetatable(class)
   end
   return class == classes[name]
end

function torch.Timer()
   local start = os.clock()
   return {time = function() return {real = os.clock() - start + 1e-6} end}
end

local Tensor = torch.class('torch.FloatTensor')

function Tensor:__init(first, ...)
   self.sizes, next_address = type(first) == 'table' and first or {first, ...}, next_address + 1
   self.memory = {address = next_address, size = function() return self:nElement() end}
end

function Tensor:nElement()
   local count = 1
   for _, size in ipairs(self.sizes) do
      count = count * size
   end
   return count
end

function Tensor:dim() return #self.sizes end
function Tensor:size(dimension) return self.sizes[dimension] end
function Tensor:storage() return self.memory end
function Tensor:clone() return torch.FloatTensor(self.sizes) end
function Tensor.storageOffset() return 1 end
function Tensor.elementSize() return 4 end
for _, name in ipairs({'fill', 'normal', 'type', 'mm', 'copy', 'sum'}) do
   Tensor[name] = function(self) return self end
end

return torch
