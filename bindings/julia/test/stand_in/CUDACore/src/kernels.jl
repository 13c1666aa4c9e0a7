# What `@cuda` does to its arguments, and where the compilers are. No kernel is ever compiled.

module Adapt
adapt(to, x) = adapt_storage(to, x)
adapt_storage(_, x) = x
adapt_storage(::Type{T}, A::AbstractArray) where {T<:AbstractArray} = A isa T ? A : T(A)
end

module AS
const Global = 1
end

struct CuDeviceArray{T,N,A}
    ptr::Core.LLVMPtr{T,A}
    dims::Dims{N}
end

struct KernelAdaptor end

cudaconvert(x) = Adapt.adapt(KernelAdaptor(), x)

module Toolkit
libnvrtc::String = ""
__init__() = global libnvrtc = get(ENV, "STAND_IN_NVRTC", "")
end

# Host memory stands in for a missing GPU.
functional() = true
