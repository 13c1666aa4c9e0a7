"CUDA.jl 5. From version 6 on its arrays are CUDACore's, which has an extension of its own."
module IxViewCUDAExt

using CUDA: CUDA

parentmodule(CUDA.CuArray) === CUDA && include("cuda.jl")

end
