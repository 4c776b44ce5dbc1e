-- A Torch7 network for 1x3x10x10. Its last two layers share their weights.
local nn = require('nn')

local features = nn.Sequential():add(nn.SpatialConvolution(3, 4, 3, 3)):add(nn.ReLU()):add(nn.SpatialMaxPooling(2, 2))
local first, second = nn.Linear(64, 64), nn.Linear(64, 64)
second.weight, second.bias = first.weight, first.bias
return nn.Sequential():add(features):add(nn.View(64)):add(first):add(second)
