"A stand-in for CUDA.jl 5.4, which is one package, and holds no locks until a launch."
module CUDA

for file in ("driver.jl", "arrays.jl", "kernels.jl")
    include(joinpath("../../../CUDACore/src", file))
end

const CUDA_Runtime = Toolkit

end
