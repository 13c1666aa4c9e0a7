"CUDA.jl 6, or its package CUDACore alone."
module IxViewCUDACoreExt

using CUDACore: CUDACore

const CUDA = CUDACore

include("cuda.jl")

end
