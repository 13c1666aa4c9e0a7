"""
A stand-in for the few names of CUDA.jl that IxView's extension uses, in the layout of version 6.
Its memory and streams come from the driver. With no GPU, an array is a `CuArray{T,N,Host}`.
"""
module CUDA

module CUDACore
include("driver.jl")
include("arrays.jl")

module CUDA_Compiler
libnvrtc::String = ""
__init__() = global libnvrtc = get(ENV, "STAND_IN_NVRTC", "")
end
end

using .CUDACore: CuArray, CuStream, device, deviceid, device!, stream, stream!, synchronize
using .CUDACore: CuDevice, reclaim

# Host memory stands in for a missing GPU.
functional() = true

export CuArray

end
