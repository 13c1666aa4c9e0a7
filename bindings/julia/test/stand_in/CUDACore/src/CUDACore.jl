"""
A stand-in for the few names of CUDACore 6.3 that IxView's extension uses. Its memory and streams
come from the driver. With no GPU, an array is a `CuArray{T,N,Host}`.
"""
module CUDACore

include("driver.jl")
include("arrays.jl")
include("kernels.jl")

"Give `f()`, while the task's stream has `memories` and no other task can take them."
function with_managed(f, memories::Vector{Managed})
    locks = sort!([memory.lock for memory in memories]; by = objectid)
    foreach(lock, locks)
    try
        foreach(take_ownership!, memories)
        return f()
    finally
        foreach(unlock, locks)
    end
end

const CUDA_Compiler = Toolkit

end
