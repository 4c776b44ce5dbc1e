-- A stand-in for a few of nn's modules. They work out shapes, and call each other by nn's method names.
local torch = require('torch')
local nn = {}
_G.nn = nn

local Module = torch.class('nn.Module')
function Module.__init() end
function Module.accGradParameters() end
function Module.type(self) return self end
function Module.updateGradInput(_, input) return input end
function Module:forward(input) return self:updateOutput(input) end
function Module:parameters() return {self.weight, self.bias} end
function Module:training() self.train = true end
function Module:evaluate() self.train = false end

function Module:updateOutput(input)
   self.output = self.shape and torch.FloatTensor(self:shape(input.sizes)) or input
   return self.output
end

function Module:backward(input, gradient)
   local result = self:updateGradInput(input, gradient)
   self:accGradParameters(input, gradient)
   return result
end

local Sequential = torch.class('nn.Sequential', 'nn.Module')
function Sequential:__init() self.modules = {} end

function Sequential:add(module)
   table.insert(self.modules, module)
   return self
end

function Sequential:updateOutput(input)
   self.output = input
   for _, module in ipairs(self.modules) do
      self.output = module:updateOutput(self.output)
   end
   return self.output
end

function Sequential:backward(input, gradient)
   for index = #self.modules, 1, -1 do
      gradient = self.modules[index]:backward(index > 1 and self.modules[index - 1].output or input, gradient)
   end
   return gradient
end

torch.class('nn.ReLU', 'nn.Module')

local View = torch.class('nn.View', 'nn.Module')
function View:__init(size) self.size = size end
function View:shape(sizes) return {sizes[1], self.size} end

local Linear = torch.class('nn.Linear', 'nn.Module')

function Linear:__init(inputs, outputs)
   self.weight, self.bias = torch.FloatTensor(outputs, inputs), torch.FloatTensor(outputs)
end

function Linear:shape(sizes)
   assert(sizes[2] == self.weight:size(2), 'size mismatch')
   return {sizes[1], self.weight:size(1)}
end

local Pooling = torch.class('nn.SpatialMaxPooling', 'nn.Module')
function Pooling:__init(width, height) self.kW, self.kH = width, height end
function Pooling:shape(sizes) return {sizes[1], sizes[2], sizes[3] / self.kH, sizes[4] / self.kW} end

local Convolution = torch.class('nn.SpatialConvolution', 'nn.Module')

function Convolution:__init(inputs, outputs, width, height)
   self.weight, self.bias = torch.FloatTensor(outputs, inputs, height, width), torch.FloatTensor(outputs)
end

function Convolution:shape(sizes)
   local weight = self.weight.sizes
   assert(sizes[2] == weight[2], 'wrong number of planes')
   return {sizes[1], weight[1], sizes[3] - weight[3] + 1, sizes[4] - weight[4] + 1}
end

return nn
