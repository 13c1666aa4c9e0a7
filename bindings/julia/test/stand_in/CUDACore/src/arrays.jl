struct Host end
struct OnDevice end

"Like CUDA.jl's pointer, it converts to an integer but not to a `Ptr`."
struct CuPtr
    address::UInt
end

Base.UInt(p::CuPtr) = p.address

mutable struct Managed
    const lock::ReentrantLock
    stream::CuStream # the one that used it last
    freed::Bool
end

"Hand the memory to this task's stream, once the last one is done with it."
function take_ownership!(memory::Managed)
    memory.freed && throw(ArgumentError("the memory has been freed"))
    memory.stream === stream() || synchronize(memory.stream)
    memory.stream = stream()
end

mutable struct CuArray{T,N,M} <: DenseArray{T,N}
    const address::Ptr{Cvoid}
    const size::Dims{N}
    const context::CuContext
    const data::Base.RefValue{Managed}
end

function CuArray{T,N,M}(::UndefInitializer, size::Dims{N}) where {T,N,M}
    bytes, out = max(1, prod(size) * sizeof(T)), Ref(C_NULL)
    has_gpu() ? call(:cuMemAlloc_v2, out, bytes) : (out[] = Libc.malloc(bytes))
    memory = Managed(ReentrantLock(), stream(), false)
    return finalizer(unsafe_free!, CuArray{T,N,M}(out[], size, context(), Ref(memory)))
end

CuArray{T,N,M}(A::AbstractArray{<:Any,N}) where {T,N,M} =
    copyto!(CuArray{T,N,M}(undef, size(A)), convert(Array{T}, A))

default_memory() = has_gpu() ? OnDevice : Host

CuArray{T}(::UndefInitializer, size::Dims{N}) where {T,N} =
    CuArray{T,N,default_memory()}(undef, size)
CuArray{T}(A::AbstractArray{<:Any,N}) where {T,N} = CuArray{T,N,default_memory()}(A)
CuArray(A::AbstractArray{T}) where {T} = CuArray{T}(A)

function unsafe_free!(A::CuArray)
    A.data[].freed && return
    A.data[].freed = true
    has_gpu() || return Libc.free(A.address)
    call(:cuCtxSynchronize)
    call(:cuMemFree_v2, A.address)
end

function Base.pointer(A::CuArray)
    Base.@lock A.data[].lock take_ownership!(A.data[])
    return CuPtr(UInt(A.address))
end

address(A::CuArray) = Ptr{Cvoid}(UInt(pointer(A)))
address(A::Array) = Ptr{Cvoid}(pointer(A))

"Between two `CuArray`s this does not wait."
function transfer!(to::DenseArray{T}, from::DenseArray{T}) where {T}
    bytes = length(from) * sizeof(T)
    GC.@preserve to from begin
        has_gpu() || unsafe_copyto!(Ptr{UInt8}(address(to)), Ptr{UInt8}(address(from)), bytes)
        call(:cuMemcpyAsync, address(to), address(from), bytes, stream().handle)
        (to isa Array || from isa Array) && synchronize()
    end
    return to
end

Base.copyto!(to::CuArray{T}, from::Union{Array{T},CuArray{T}}) where {T} = transfer!(to, from)
Base.Array(A::CuArray{T}) where {T} = transfer!(Array{T}(undef, size(A)), A)
Base.fill!(A::CuArray{T}, value) where {T} = copyto!(A, fill(convert(T, value), size(A)))
Base.size(A::CuArray) = A.size
Base.getindex(::CuArray, ::Int...) = error("scalar indexing of a CuArray")
Base.show(io::IO, A::CuArray) = summary(io, A)
context(A::CuArray) = A.context
device(A::CuArray) = device(A.context)

const AnyCuArray = Union{CuArray,SubArray{<:Any,<:Any,<:CuArray}}

Base.mapreducedim!(_, _, ::AnyCuArray, ::AbstractArray) = error("the stand-in has no kernels")

struct CuArrayStyle{N,M} <: Broadcast.AbstractArrayStyle{N} end

CuArrayStyle{K,M}(::Val{N}) where {K,M,N} = CuArrayStyle{N,M}()
Broadcast.BroadcastStyle(::Type{CuArray{T,N,M}}) where {T,N,M} = CuArrayStyle{N,M}()
Broadcast.BroadcastStyle(::Type{<:SubArray{T,N,<:CuArray{T,<:Any,M}}}) where {T,N,M} =
    CuArrayStyle{N,M}()
