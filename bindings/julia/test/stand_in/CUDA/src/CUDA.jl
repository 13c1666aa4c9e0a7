"A stand-in for CUDA.jl 6, which passes on the names of CUDACore."
module CUDA

using CUDACore: CuArray, CuStream, device, device!, stream, stream!, synchronize

export CuArray

end
